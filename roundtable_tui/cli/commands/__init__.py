"""One module for each command, found by its name and imported only when it is run."""

"""Functions that turn session state into lines of styled text."""

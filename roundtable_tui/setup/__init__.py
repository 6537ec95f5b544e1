"""Turn a user's options and files into the events that start a session."""

"""Plain-text descriptions of a session, shared by the app, the commands and the exports."""

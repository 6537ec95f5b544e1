"""The workflows. Each is a pure function from a session's state to its next steps."""

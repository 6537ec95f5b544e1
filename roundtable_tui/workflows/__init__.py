"""What happens next. Each workflow is a pure function from a session to steps."""

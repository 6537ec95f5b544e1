"""Agent CLIs as seats."""

"""Slash commands. Every module here is found by itself, and lists its own in `COMMANDS`."""

"""Slash commands. Each module here is discovered automatically, and lists its `COMMANDS`."""

"""The files that people write: settings, constitutions and algorithms."""

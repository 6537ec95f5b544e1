"""Panels of AI models debate a question; code judges the ballots."""

__version__ = "0.1.0"

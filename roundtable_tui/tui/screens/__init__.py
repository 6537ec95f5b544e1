"""The live screen, and what it shares with the replay screen."""

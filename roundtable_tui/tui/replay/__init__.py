"""Replays a stored session, with the same widgets as the live screen."""

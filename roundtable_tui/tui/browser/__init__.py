"""Finding a stored session, and what can be done with it."""

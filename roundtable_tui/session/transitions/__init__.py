"""How each event changes a session. `session.fold` calls these, and nothing else does."""

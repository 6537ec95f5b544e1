"""A session is an append-only log of events. Its state is computed by folding that log."""

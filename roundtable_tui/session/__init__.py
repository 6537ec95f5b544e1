"""A session is an append-only list of events; its state is their fold."""

"""Results, summaries and documents made from the state of a session."""

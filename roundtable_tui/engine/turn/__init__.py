"""Run one seat's turn: its model calls, retries and repair."""

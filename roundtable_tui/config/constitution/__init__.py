"""A project's constitution: its panels, seats, constraints and policies."""

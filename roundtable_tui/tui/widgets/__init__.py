"""Widgets that show a feed. They never act on a session, so replay can use all of them."""

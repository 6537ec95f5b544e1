"""Thin commands over the engine, the store and the reports."""

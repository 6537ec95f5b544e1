"""Load, resolve and share consensus algorithms."""

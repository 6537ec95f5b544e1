"""The person's files and repository."""

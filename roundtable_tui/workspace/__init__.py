"""The user's files and git repository: reading, walking and building on a branch."""

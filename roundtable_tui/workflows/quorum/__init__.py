"""The quorum workflow."""

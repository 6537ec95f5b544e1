"""A stored session, played again on the stage of the live screen."""

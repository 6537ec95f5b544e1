"""The error that every reader raises."""


# Not a ValueError, so that pydantic passes it on unchanged when a validator raises it.
class UnreadableReply(Exception):
    """A reply does not hold what was asked for. The message goes into the repair prompt."""

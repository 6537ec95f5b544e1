"""Compare algorithms by their rules alone."""


def rules_of(algorithm):
    """Return the parts of an algorithm that decide a verdict."""
    return algorithm.model_dump(include={"within_panel", "project_level", "rows", "weights"})

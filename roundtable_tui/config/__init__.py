"""The files that users write: settings, themes, constitutions, algorithms and scenarios."""

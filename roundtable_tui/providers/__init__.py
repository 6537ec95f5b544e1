"""One streaming interface to every kind of model. Nothing here knows of votes."""

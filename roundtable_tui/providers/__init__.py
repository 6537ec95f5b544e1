"""One streaming interface to every kind of model. This package knows nothing about votes."""

"""Steps that several workflows use."""

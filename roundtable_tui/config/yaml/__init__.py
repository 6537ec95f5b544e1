"""Parse, validate and edit the YAML and JSON files that users write."""

"""How each workflow is shown in the app."""

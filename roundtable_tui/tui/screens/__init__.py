"""The live screen, and the dialogs that open over it."""

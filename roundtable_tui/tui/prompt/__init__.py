"""The text boxes: a plain editor, and the prompt with its history and completions."""

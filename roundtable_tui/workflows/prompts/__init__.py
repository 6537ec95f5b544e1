"""Build the prompts that seats are sent."""

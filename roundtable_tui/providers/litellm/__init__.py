"""Every model that litellm knows, served from a worker process."""

"""The one executor: it runs a workflow's steps and records what comes of them."""

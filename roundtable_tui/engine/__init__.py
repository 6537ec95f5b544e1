"""Run the steps that a workflow asks for, and record what comes of them."""

"""Ask for the JSON block that ends a model's reply, and read it.

Workflows call `formats`. Each block is a `BlockModel`, in a module named after it.
"""

"""Parse the JSON block that ends a model's reply."""

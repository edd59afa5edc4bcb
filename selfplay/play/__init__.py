"""Playing against a model, in the terminal or in a browser."""

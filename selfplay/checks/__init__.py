"""`check`: whether a user's game keeps its contract, and what a feature group does."""

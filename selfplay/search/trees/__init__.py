"""The textbook searches in plain Python, on explicit trees, for teaching and as references."""

"""Inventing features: the search for them, and the feature file that it writes."""

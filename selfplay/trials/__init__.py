"""Experiments that end in a match, such as `try`."""

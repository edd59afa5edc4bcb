"""Compiles Python's syntax trees to machine code. Nothing here is imported unless something has to be compiled."""

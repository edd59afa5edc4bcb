"""Compiles plain Python to machine code.

Compiled code is ordinary functions over numbers, `Squares`, `Span`s and `Struct`s. `build` compiles a few entry points
together with every function they reach, so nothing needs a decorator. docs/architecture.md has the rules.
"""

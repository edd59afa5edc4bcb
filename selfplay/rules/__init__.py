"""The contract that a game keeps, its compiled form, Position, Grid, and the loader of games."""

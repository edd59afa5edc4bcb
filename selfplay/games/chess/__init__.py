"""Chess: bitboards, the board, legal moves, hints for the search, notation, and the view for features."""

GAMES = {"chess": "game"}

"""English checkers: the rules, hints for the search, notation, and the view for features."""

GAMES = {"checkers": "game"}

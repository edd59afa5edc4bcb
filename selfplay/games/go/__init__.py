"""Go on a 9×9 board: sets of points, the rules, hints for the search, notation, and the view for features."""

GAMES = {"go": "game"}

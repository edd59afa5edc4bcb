"""Go: sets of points, the rules, search hooks, notation, and the view for features.

For another size or komi the package is imported again, with other constants. So its imports are relative.
"""

WIDTH = 9
KOMI = 7.5

GAMES = {"go": "game"}
FAMILY = ("go",)

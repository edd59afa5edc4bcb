"""Tic-tac-toe: the smallest built-in game."""

GAMES = {"tic-tac-toe": "game"}

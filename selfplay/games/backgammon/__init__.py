"""Backgammon without the cube."""

GAMES = {"backgammon": "game"}

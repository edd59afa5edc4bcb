"""Othello. Black (X) is seat 0 and moves first."""

GAMES = {"othello": "game"}

"""Positions and moves as SVG, HTML and words, for the reports and for play."""

"""Files, limits and errors: what every other layer needs from the outside world."""

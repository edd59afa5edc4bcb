"""Oh Hell for three players and seven tricks, with the hands hidden or face up."""

GAMES = {"oh-hell": "game", "oh-hell-open": "face_up"}

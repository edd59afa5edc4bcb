"""The play of the cards at bridge, with the hands hidden or face up."""

GAMES = {"bridge": "game", "bridge-open": "face_up"}

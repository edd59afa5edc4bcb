"""Two small games of poker for two players: Kuhn's and Leduc hold'em."""

GAMES = {"kuhn": "kuhn", "leduc": "leduc"}

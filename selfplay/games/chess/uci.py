"""Chess over the Universal Chess Interface."""

from selfplay.arena.uci_player import UciPlayer

PLAYER = UciPlayer

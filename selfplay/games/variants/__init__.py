"""Chess variants, described in Fairy-Stockfish's ini format.

A variant is a set of tables for one build of the rules. For more than 64 squares or NARROW_KINDS kinds of piece, the
package is imported a second time with WORDS = 2. So modules that depend on WORDS import each other relatively.
"""

WORDS = 1  # in a bitboard
NARROW_KINDS = 14  # so that a move fits in 16 bits

# Our names for sections of built_in.ini. Both name the game.
SECTIONS = {
    "chess960": "fischerandom",
    "no-castling": "nocastle",
    "three-check": "3check",
    "five-check": "5check",
    "king-of-the-hill": "kingofthehill",
    "racing-kings": "racingkings",
    "los-alamos": "losalamos",
}
SECTIONS |= {name: name for name in ("torpedo", "antichess", "atomic", "crazyhouse", "capablanca", "shatranj")}
SECTIONS |= {name: name for name in ("chess", "extinction", "gardner", "giveaway", "horde", "nocheckatomic")}

GAMES: dict[str, str] = {}
FAMILY = tuple(dict.fromkeys([*SECTIONS, *SECTIONS.values()]))
FILES = (".ini",)

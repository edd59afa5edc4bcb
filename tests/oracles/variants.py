"""Compares chess variants with pyffish, Fairy-Stockfish's Python binding, and makes up variants at random."""

import random

import pyffish

import selfplay
from selfplay.games.variants import SECTIONS
from selfplay.games.variants.game import variant_of


def compare_game(game, name, chance, most_plies, start=None):
    """Plays a random game in both, and gives its last position. Any difference fails an assertion."""
    is_960 = variant_of(game).chess960
    position = game.position(start)
    fen = pyffish.get_fen(name, start or pyffish.start_fen(name), [], is_960)
    for _ in range(most_plies):
        where = f"{name}: {fen}"
        assert str(position) == fen, f"{where}: ours is {position}"
        assert game.position(fen) == position, f"{where}: it is read as another state"
        ours = {position.move_text(move): move for move in position.move_codes}
        theirs = pyffish.legal_moves(name, fen, [], is_960)
        assert sorted(ours) == sorted(theirs), f"{where}: only one has {set(ours) ^ set(theirs)}; we have {[*ours]}"
        assert len(ours) == len(position.move_codes) <= game.max_moves, where
        if not theirs:
            value = pyffish.game_result(name, fen, [], is_960)
            assert position.result[position.facts.turn] == (value > 0) - (value < 0), f"{where}: {position.result}"
            break
        is_late = int(fen.split()[-2]) >= 7  # Each question takes pyffish milliseconds.
        by_clock = is_late and pyffish.is_optional_game_end(name, fen, [], is_960)[0]
        if position.facts.is_drawn or by_clock:
            assert position.facts.is_drawn, f"{where}: we play on"
            assert by_clock or all(pyffish.has_insufficient_material(name, fen, [], is_960)), f"{where}: not drawn"
            break
        move = chance.choice(_interesting(position, ours, chance))
        fen = pyffish.get_fen(name, fen, [move], is_960)
        position = position.after(ours[move])
    return position


def _interesting(position, moves, chance):
    """Castling, promotion and en passant are rare among random moves."""
    rare = [
        text
        for text, move in moves.items()
        if "@" not in text and (move >> 2 * _square_bits(position) or _is_castling(position, move))
    ]
    return sorted(rare if rare and chance.random() < 0.4 else moves)


def _square_bits(position):
    return len(position.state.squares).bit_length() - 1


def _is_castling(position, move):
    return position.game.part("notation.is_castling", None)(position.state, move)


_BETZA = "N W F D A C Z H G K R B Q NN R2 B3 Q2 nN nD nA nZ pR pB gQ mRcpR mBcN mNcR mQcK fWbF fsW ffN fhN vRsW fRbB"
_BETZA += " flFbrF rlW sN fsNbbN hrN mfFcfW WD FA BN RN KN fCbZ mWcpB N2 lRrB"
_PREDEFINED = "fers alfil silver gold archbishop chancellor amazon knibis biskni kniroo rookni lance shogiKnight cannon"
_PREDEFINED += (
    " horse elephant janggiElephant banner wazir centaur dragonHorse bers aiwok fersAlfil soldier breakthrough"
)


def random_variant(name, chance):
    """The text of a section with a random board, pieces and mixture of options."""
    maybe = lambda share: chance.random() < share  # noqa: E731
    width, height = (8, 8) if maybe(0.4) else (chance.randint(5, 12), chance.randint(5, 10))
    parent = chance.choice(["chess"] * 5 + ["atomic", "atomic", "nocheckatomic", "giveaway", "extinction"])
    options = {"maxFile": width, "maxRank": height}
    letters = "nbrq"
    for number, letter in enumerate("xyz"[: chance.randint(0, 3)], 1):
        letters += letter
        if maybe(0.6) or (predefined := chance.choice(_PREDEFINED.split())) in options:
            options[f"customPiece{number}"] = f"{letter}:{chance.choice(_BETZA.split())}"
        else:
            options[predefined] = letter
    if parent == "chess" and maybe(0.1):
        options["king"] = "k:" + chance.choice(["KN", "W", "N", "FD"])
    for add_options in (_pawn_options, _castling_options, _capture_options, _goal_options):
        add_options(options, chance, letters, parent)
    back = [chance.choice(letters) if maybe(0.6) else "." for _ in range(width)]
    back[0] = back[-1] = "r"
    back[width // 2] = "k"
    pawns = "".join("p" if maybe(0.85) or abs(file - width // 2) <= 1 else "." for file in range(width))
    ranks = ["".join(back), pawns, *["." * width] * (height - 4), pawns.upper(), "".join(back).upper()]
    board = "/".join(ranks)
    for run in range(width, 0, -1):
        board = board.replace("." * run, str(run))
    hands = chance.choice(["[]", "[Nn]", "[PPRpb]"]) if "pieceDrops" in options else ""
    checks = f"{chance.randint(1, 3)}+{chance.randint(1, 3)} " * ("checkCounting" in options)
    options["startFen"] = f"{board}{hands} w KQkq - {checks}0 1"
    return _section(name, parent, options)


def random_child(name, chance):
    """The text of a section that changes a few options of a built-in variant, and not its board."""
    parent = chance.choice(sorted(SECTIONS.values()))
    variant = variant_of(selfplay.game(f"{parent}:checking=true"))
    options = {}
    has_pawns = "p" in variant.start_fen
    switches = ["doubleStep", "castling", "mustCapture", "mandatoryPawnPromotion", "chess960", "extinctionPseudoRoyal"]
    _sometimes(options, chance, 0.15, **dict.fromkeys(switches, (True, False)))
    _sometimes(options, chance, 0.15, promotionPieceTypes=["q", "nr", "-"], stalemateValue=["win", "loss", "draw"])
    _sometimes(options, chance, 0.1, promotionRank=[4, 5], doubleStepRank=[3], doubleStepRegionWhite=["*2 *3"])
    _sometimes(options, chance, 0.1, checkCounting=[True], flagRegionWhite=["*4"], castlingKingsideFile=["f", "e"])
    _sometimes(options, chance, 0.1, customPiece1=["n:C", "r:mRcpR", "q:gQ"], fers=["r"], promotionPawnTypes=["-"])
    if chance.random() < 0.15:
        options |= {"pieceDrops": True, "capturesToHand": has_pawns}
    if chance.random() < 0.1:
        options |= {"king": "-", "commoner": "k", "blastOnCapture": chance.random() < 0.5}
    if "customPiece1" in options and "fers" in options:
        del options["fers"]
    return _section(name, parent, options)


def _section(name, parent, options):
    values = (str(value).lower() if isinstance(value, bool) else value for value in options.values())
    return "\n".join([f"[{name}:{parent}]", *(f"{key} = {value}" for key, value in zip(options, values))]) + "\n"


def _sometimes(options, chance, share, **choices):
    for name, values in choices.items():
        if chance.random() < share:
            options[name] = chance.choice(values)


def _pawn_options(options, chance, letters, parent):
    height = options["maxRank"]
    depth = chance.choice([1, 1, 2])
    options["promotionRegionWhite"] = " ".join(f"*{height - rank}" for rank in range(depth))
    options["promotionRegionBlack"] = " ".join(f"*{1 + rank}" for rank in range(depth))
    options["promotionPieceTypes"] = "".join(chance.sample(letters, chance.randint(1, 3)))
    depth = chance.choice([1, 1, 2, height - 2])
    options["doubleStepRegionWhite"] = " ".join(f"*{2 + rank}" for rank in range(depth))
    options["doubleStepRegionBlack"] = " ".join(f"*{height - 1 - rank}" for rank in range(depth))
    _sometimes(options, chance, 0.12, doubleStep=[False], mandatoryPawnPromotion=[False], immobilityIllegal=[True])
    _sometimes(options, chance, 0.12, promotionLimit=["q:1 r:2", "n:1"], promotionPieceTypesBlack=["n", "-"])
    _sometimes(options, chance, 0.08, tripleStepRegionWhite=["*2"], enPassantRegion=["-", "*3"], nMoveRuleTypes=["pn"])
    _sometimes(
        options, chance, 0.06, enPassantRegionWhite=["-"], enPassantTypes=["pn", "pbq"], promotionPawnTypes=["pn"]
    )
    if chance.random() < 0.12:
        options["customPiece4"] = "p:" + chance.choice(["mfFcfeWimfnA", "fsmWfceFifmnD", "fmWfcF"])
        options["pawnTypes"] = "p"


def _castling_options(options, chance, letters, parent):
    width = options["maxFile"]
    options["castlingKingFile"] = width // 2 + 1
    options["castlingKingsideFile"] = chance.choice([width - 1, width - 1, width])
    options["castlingQueensideFile"] = chance.choice([1, 2, 2])
    _sometimes(options, chance, 0.15, castling=[False], chess960=[True])


def _capture_options(options, chance, letters, parent):
    _sometimes(options, chance, 0.15, mustCapture=[True, True, False])
    _sometimes(options, chance, 0.06, checking=[False])
    if parent in ("giveaway", "extinction"):
        _sometimes(options, chance, 0.2, blastOnCapture=[True])
    if chance.random() < 0.3:
        options |= {"pieceDrops": True, "capturesToHand": chance.random() < 0.8}
        _sometimes(options, chance, 0.2, dropLoop=[True], dropChecks=[False], firstRankPawnDrops=[True])
        _sometimes(options, chance, 0.2, promotionZonePawnDrops=[True], dropNoDoubled=["p"], whiteDropRegion=["*2 *3"])


def _goal_options(options, chance, letters, parent):
    results = ["win", "draw", "loss"]
    _sometimes(options, chance, 0.2, stalemateValue=results, checkmateValue=results, nMoveRule=[0, 4, 10])
    _sometimes(options, chance, 0.08, stalematePieceCount=[True])
    if parent == "chess":
        _sometimes(options, chance, 0.2, checkCounting=[True])
    if parent == "chess" and chance.random() < 0.3:
        options |= {"extinctionValue": chance.choice(results), "extinctionPieceTypes": chance.choice(["*", "p", "r"])}
        _sometimes(options, chance, 0.3, extinctionPieceCount=[1], extinctionOpponentPieceCount=[2])
        _sometimes(options, chance, 0.2, extinctionClaim=[True], extinctionPseudoRoyal=[True])
    if chance.random() < 0.25:
        height = options["maxRank"]
        options |= {
            "flagPiece": chance.choice("kkpr*"),
            "flagRegionWhite": f"*{height - 1}",
            "flagRegionBlack": "*2 c3",
        }
        _sometimes(options, chance, 0.25, flagMove=[True], flagPieceCount=[2])


def compare_random_variant(folder, seed, games, most_plies):
    """Gives each game's last position, or None if the variant is one of the few that must be refused."""
    chance = random.Random(seed)
    name = f"random{seed}"
    path = folder / f"{name}.ini"
    path.write_text(random_child(name, chance) if seed % 3 == 2 else random_variant(name, chance))
    try:
        played = selfplay.game(f"{path}:{name}")
    except selfplay.SelfplayError as error:
        if "is in check" in error.cause or "FEN could not say" in error.cause:
            return None
        raise
    pyffish.load_variant_config(path.read_text())
    return [compare_game(played, name, chance, most_plies) for _ in range(games)]

"""Variants over UCI, by the options UCI_Variant, UCI_Chess960 and VariantPath: as an engine, and to outside engines."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

from selfplay.arena.uci_player import UciPlayer
from selfplay.evaluation.groups import load_group
from selfplay.evaluation.layout import Layout
from selfplay.evaluation.model import Model
from selfplay.evaluation.model_file import bundled_models, load_model
from selfplay.games.variants import SECTIONS
from selfplay.games.variants.family import with_chess960
from selfplay.games.variants.ini import Section
from selfplay.games.variants.options import spelled
from selfplay.games.variants.variant import Variant
from selfplay.rules.contract import Game
from selfplay.rules.loader import load_game
from selfplay.storage.errors import SelfplayError, quoted, unknown
from selfplay.storage.files import write_file

_PLAIN_CHESS = ("chess", "nocastle", "fischerandom")  # Any engine can play these, given the position.
_SENT_NAME = "selfplay"


def _variant_of(game: Game) -> Variant:
    variant: Variant = game.constants.get("VARIANT") or Variant(uci_name="chess")
    return variant


def _uci_name(game: Game) -> str:
    return _variant_of(game).uci_name or game.name.replace(" ", "_")


def declare_options(game: Game) -> dict[str, str]:
    """For our engine, when it starts with a model of this game or of chess."""
    names = dict.fromkeys([_uci_name(game), *SECTIONS.values()])
    return {
        "UCI_Variant": f"type combo default {_uci_name(game)} {' '.join(f'var {name}' for name in names)}",
        "UCI_Chess960": "type check default false",
    }


def choose_model(own: Model, options: Mapping[str, str]) -> Model:
    """The model for those options, which are in lower case. Any other variant than `own`'s gets a bundled one."""
    is_960 = options.get("uci_chess960", "false")
    if is_960 not in ("true", "false"):
        raise SelfplayError(f"UCI_Chess960 must be true or false, not {quoted(is_960)}")
    own_name = _uci_name(own.game).lower()
    name = options.get("uci_variant", own_name)
    name = name if name == own_name else SECTIONS.get(name, name)
    if name == "chess" and is_960 == "true":
        name = "fischerandom"
    if name != own_name:
        if name not in SECTIONS.values():
            raise SelfplayError(unknown("variant", name, [_uci_name(own.game), *SECTIONS.values()]))
        game = load_game(name).name
        own = load_model(f"{game}/learned" if f"{game}/learned" in bundled_models() else f"{game}/textbook")
    return _for_chess960(own) if is_960 == "true" and not _variant_of(own.game).chess960 else own


def _for_chess960(model: Model) -> Model:
    """The same weights, in a game that writes castling as the king taking its rook."""
    game = with_chess960(model.game)
    layout = Layout(game, [load_group(game, group.source or group.name) for group in model.layout.groups])
    return model.with_layout(layout)


def ini_text(variant: Variant) -> str:
    """Its sections, under names that cannot be those of an engine's own variants. The last is _SENT_NAME."""
    parent = variant.lineage[0].parent
    parent = parent and SECTIONS.get(parent.lower(), parent.lower())
    sections = []
    for number, section in enumerate(variant.lineage, 1 - len(variant.lineage)):
        sections.append(Section(f"{_SENT_NAME}{number or ''}", parent, options=list(map(spelled, section.options))))
        parent = sections[-1].name
    return "".join(f"{section}\n" for section in sections)


class VariantPlayer(UciPlayer):
    """An engine with the option VariantPath is sent the rules of a variant that is not built in."""

    def greet(self) -> None:
        variant = _variant_of(self.game)
        given = {name.lower() for name in self.options}
        super().greet()
        offered = self.offered_options()  # The user's options may have added variants.
        wanted = {"UCI_Chess960": "true"} if variant.chess960 else {}
        if variant.lineage and "variantpath" in offered and not given & {"variantpath", "uci_variant"}:
            with tempfile.TemporaryDirectory() as folder:
                write_file(path := Path(folder, "variants.ini"), ini_text(variant))
                self.send(offered["variantpath"].command(str(path), self.player.name))
                offered = self.offered_options()
            wanted["UCI_Variant"] = _SENT_NAME
        elif variant.lineage or variant.uci_name not in _PLAIN_CHESS:
            wanted["UCI_Variant"] = _uci_name(self.game)
        for name, value in wanted.items():
            if name.lower() not in offered:
                raise SelfplayError(f"{self.player.name} has no option {name}, so it cannot play {self.game.name}")
            if name.lower() not in given:
                self.send(offered[name.lower()].command(value, self.player.name))


PLAYER = VariantPlayer

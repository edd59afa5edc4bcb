"""The constants of the search that a model may set, and `selfplay tune` may change. docs/search.md lists them."""

from collections.abc import Mapping
from typing import NamedTuple

from selfplay.storage.errors import SelfplayError, unknown
from selfplay.storage.limits import whole_number


class Constant(NamedTuple):
    technique: str | None  # without which it has no effect
    default: int
    least: int
    most: int
    search: str = "alpha-beta"


# Margins are in Elo, SEE in hundredths of a man, reductions in 1/1024 of a ply, and history reaches ±16,384.
CONSTANTS = {
    "aspiration_window": Constant("aspiration", 14, 2, 60),
    "history_bonus_per_ply": Constant("history", 300, 100, 600),
    "history_malus_per_ply": Constant("history", 280, 100, 600),
    "history_max_update": Constant("history", 2300, 500, 4500),
    "reverse_futility_per_ply": Constant("futility", 65, 20, 160),
    "reverse_futility_improving": Constant("futility", 55, 0, 140),
    "razoring_per_ply": Constant("futility", 240, 80, 500),
    "futility_margin": Constant("futility", 90, 10, 250),
    "futility_per_ply": Constant("futility", 80, 20, 200),
    "delta_margin": Constant("futility", 100, 10, 300),
    "null_move_margin": Constant("null_move", 100, 0, 300),
    "null_move_lead_per_ply": Constant("null_move", 170, 50, 400),
    "probcut_margin": Constant("probcut", 170, 50, 400),
    "late_move_count": Constant("late_moves", 3, 1, 9),
    "bad_history_per_ply": Constant("late_moves", 3000, 500, 7000),
    "quiet_see_per_ply": Constant("exchanges", 45, 5, 120),
    "noisy_see_per_ply": Constant("exchanges", 95, 30, 200),
    "reduction_base": Constant("reductions", 800, 0, 1800),
    "reduction_factor": Constant("reductions", 425, 200, 700),
    "reduction_cut_node": Constant("reductions", 1400, 0, 2800),
    "reduction_not_improving": Constant("reductions", 900, 0, 2000),
    "reduction_was_pv": Constant("reductions", 1000, 0, 2200),
    "reduction_history_per_ply": Constant("reductions", 8500, 3000, 18000),
    "deeper_margin": Constant("reductions", 40, 5, 120),
    "singular_margin": Constant("extensions", 24, 6, 64),  # in sixteenths of an Elo for each ply
    "double_extension_margin": Constant("extensions", 22, 4, 70),
    "correction_rate": Constant("correction", 24, 4, 64),  # in 1/4096 of the error for each ply
    "correction_limit": Constant("correction", 60, 10, 160),
    "kept_moves": Constant("late_moves", 5, 2, 12, "expected value"),
    "deals": Constant(None, 24, 8, 64, "sampled deals"),
}


def checked_constants(given: Mapping[str, object]) -> dict[str, int]:
    for name in given:
        if name not in CONSTANTS:
            raise SelfplayError(unknown("search constant", name, CONSTANTS))
    return {
        name: whole_number(f"the search constant {name}", given[name], constant.least, constant.most)
        for name, constant in CONSTANTS.items()
        if name in given
    }

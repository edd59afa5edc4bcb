"""How often `try` calls one of two equals better, if the trial is left to run to its end.

python -m tests.stress.trial_errors
"""

from collections import Counter

import numpy as np

import selfplay
from selfplay.arena.results import GameResult, MatchResult
from selfplay.trials.verdict import ROUNDS_BETWEEN_LOOKS, Evidence

TRIALS = 1000
LOSS_DRAW_WIN = (0.38, 0.24, 0.38)  # about as at a millisecond a move


def verdict_between_equals(seed, resolution=10):
    rng, result = np.random.default_rng(seed), MatchResult(selfplay.game("chess"), ("candidate", "control"))
    while True:
        for payoffs in rng.choice((-1, 0, 1), (ROUNDS_BETWEEN_LOOKS, 2), p=LOSS_DRAW_WIN).tolist():
            result.add_round([GameResult(payoff, result.games) for payoff in payoffs])
        if (evidence := Evidence.of(result, resolution)).is_final:
            return evidence.verdict


if __name__ == "__main__":
    print(f"Of {TRIALS:,} trials between equals:", dict(Counter(map(verdict_between_equals, range(TRIALS)))))

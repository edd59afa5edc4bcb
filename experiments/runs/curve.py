"""Whether the learning curve tells the truth: its last point against a fresh default match, over five seeds.

python -m experiments.runs.curve FOLDER [GAME [OPTIONS OF TRAIN]]   # by default chess, for a minute, on an idle machine
"""

import sys
from pathlib import Path

import selfplay
from selfplay.arena.results import WANTED_ERROR, elo_text
from selfplay.training.curve import baseline_name, rating_limit
from selfplay.training.run import RunFolder
from tests.support.processes import output_of, started

SEEDS = range(1, 6)


def check(folder, game, options, seed):
    """Whether the intervals overlap, and whether each is within ±100 Elo."""
    with started("train", game, "--seed", seed, "--out", folder, *options) as process:
        output_of(process)
    run, record = selfplay.Run(folder), RunFolder.open(folder)
    last = run.curve[-1]
    baseline = record.baseline if baseline_name(record) == record.baseline else run.model_of(1)
    fresh = selfplay.match(run.model, baseline, seed=1000 + seed)
    agree = fresh.elo_low <= last.elo + last.elo_error and last.elo - last.elo_error <= fresh.elo_high
    errors = last.elo_error, max(fresh.elo - fresh.elo_low, fresh.elo_high - fresh.elo)
    share = sum(one.match_seconds for one in run.curve) / run.seconds
    print(
        f"seed {seed}: {run.games:,} games; above {baseline_name(record)} at {rating_limit(record)}, "
        f"the curve {last.elo:+.0f} ± {last.elo_error:.0f} ({sum(one.match_games for one in run.curve)} games, "
        f"{share:.0%} of the training time), a match {elo_text(fresh.elo)} "
        f"({elo_text(fresh.elo_low)} to {elo_text(fresh.elo_high)}, {fresh.games} games)",
        flush=True,
    )
    return agree, *(error <= WANTED_ERROR for error in errors)


if __name__ == "__main__":
    runs_folder, game, *options = sys.argv[1:] if sys.argv[2:] else (sys.argv[1], "chess")
    outcomes = [check(Path(runs_folder, f"seed-{seed}"), game, options, seed) for seed in SEEDS]
    agreed, narrow_curves, narrow_matches = map(sum, zip(*outcomes))
    print(f"Of {len(SEEDS)}: {agreed} agree; {narrow_curves} curves and {narrow_matches} matches are within ±100")
    sys.exit(not all(map(all, outcomes)))

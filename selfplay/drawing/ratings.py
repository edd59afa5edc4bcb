"""What a run's Elo figures mean, in words."""

from selfplay.evaluation.model import Model
from selfplay.search.limit import Limit
from selfplay.training.rating import baseline_for
from selfplay.training.run import RunFolder


def baseline_in_words(baseline: Model) -> str:
    if not baseline.vector.any():
        return f"{baseline.name} has no weights, so it knows only the endings that its search sees."
    description = baseline.about.get("description", "")
    return f"{baseline.name} is the textbook model, whose weights were set by hand. {description}".strip()


def rating_in_words(run: RunFolder) -> str:
    """The search limit and the opponent behind the run's ratings."""
    depth = run.settings.get("depth")
    limit = Limit(depth=depth) if depth else Limit(soft_nodes=run.settings.get("first_nodes"))
    is_chained = any(generation.opponent for generation in run.generations)
    chained = " or, once that was outclassed, with an earlier generation" * is_chained
    return (
        f"Elo is above {run.baseline}, with a 95% interval, from matches with it{chained}. "
        f"Both sides searched {'to ' * bool(depth)}{limit}. {baseline_in_words(baseline_for(run.game))}"
    )

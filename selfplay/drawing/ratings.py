"""What a run's Elo figures mean, in words."""

from selfplay.evaluation.model import Model
from selfplay.evaluation.model_file import textbook_model
from selfplay.training.curve import baseline_name, rating_limit
from selfplay.training.run import RunFolder


def textbook_in_words(textbook: Model) -> str:
    description = textbook.about.get("description", "")
    return f"{textbook.name} is the textbook model, whose weights were chosen and not learned. {description}".strip()


def rating_in_words(run: RunFolder) -> str:
    """The search limit and the opponents behind the run's ratings."""
    limit = rating_limit(run)
    among = " and with earlier generations" * any(one.opponent for one in run.generations)
    return (
        f"Elo is above {baseline_name(run)}, with a 95% interval, from matches with {run.baseline}{among}. "
        f"Both sides searched {'to ' * bool(limit.depth)}{limit}. {_baseline_in_words(run)}"
    ).strip()


def _baseline_in_words(run: RunFolder) -> str:
    if run.baseline.endswith("/zero"):
        return f"{run.baseline} has no weights, so it knows only the endings that its search sees."
    textbook = textbook_model(run.game)
    return textbook_in_words(textbook) if textbook else ""

"""One round of discovery: adds the features that pay in held-out games, and drops those that no longer do."""

import functools
import random
from collections.abc import Sequence

import msgspec
import numpy as np
from threadpoolctl import threadpool_limits

from selfplay.discovery.candidates import promising_sets, subjects
from selfplay.discovery.feature import Feature, named
from selfplay.discovery.feature_file import GROUP
from selfplay.discovery.language import TO_MOVE, Expression
from selfplay.discovery.positions import Floats
from selfplay.discovery.prices import Prices, discount
from selfplay.discovery.residuals import Residuals, squared_norms
from selfplay.discovery.simplification import simplest_form
from selfplay.discovery.tables import Fitted, best_forms, conditions
from selfplay.evaluation.model import Model
from selfplay.regression.rows import Samples
from selfplay.workers.pool import Workers

WEIGHTS_A_TERM = 1000 / 60  # on average, at the most
_MOST_THREADS = 6  # Each holds up to 100 MB.
_FEWEST_GAMES = 20
_SETS_FROM_THE_SEARCH = 28
_SETS_REVISITED = 8  # declared sets, numbers and earlier features' sets, which may do better as another table
_REVIEWED = 24  # earlier features, for a simpler form
_MOST_NEW = 14
_LEAST_Z = 2.0  # standard errors, by which a feature must help in the held-out games
_LEAST_NOVELTY = 0.02
_SHARE_OF_PRICE_TO_STAY = 0.7
_TRUST_IN_NEW_GAMES = 0.5  # against the fit, for the size of an earlier feature's weights


def revised_features(
    model: Model, found: Sequence[Feature], samples: Samples, most_terms: int, seed: int, workers: Workers
) -> list[Feature]:
    """The features to go on with, the best first. `model` has those `found` so far, and has not seen `samples`."""
    if len(np.unique(samples.games)) < _FEWEST_GAMES:
        return list(found)
    threads = Workers(min(workers.count, _MOST_THREADS))  # The arrays are too large to send to a cluster.
    rng = random.Random(seed)
    with threadpool_limits(1):  # BLAS's sums depend on its number of threads.
        residuals = Residuals.of(model, samples)
        prices = Prices(residuals, found)
        added = _forward(residuals, prices, _candidates(residuals, prices, found, rng, threads))
        kept = _backward(residuals, prices, found, added, most_terms)
        earlier = [feature for feature in kept if feature.name]
        reviewed = rng.sample(earlier, min(len(earlier), _REVIEWED))
        simplest = functools.partial(simplest_form, residuals, Prices(residuals, kept))
        with threads.map(simplest, reviewed) as results:
            replacements = dict(zip(reviewed, results))
    names = [feature.name for feature in found]  # A dropped feature's name would bring its weights to a new one.
    by_form = {}
    for feature in (replacements.get(one, one) for one in kept):
        if feature.form not in by_form:
            by_form[feature.form] = feature if feature.name else named(residuals.positions.language, feature, names)
            names.append(by_form[feature.form].name)
    return list(by_form.values())


def _candidates(
    residuals: Residuals, prices: Prices, found: Sequence[Feature], rng: random.Random, threads: Workers
) -> list[Fitted]:
    language = residuals.positions.language
    numbers = [Expression(number.name) for number in language.numbers if not number.name.startswith("their_")]
    known = list(dict.fromkeys([*numbers, *subjects(language), *(feature.counted for feature in found)]))
    sets = promising_sets(residuals, found, _SETS_FROM_THE_SEARCH, rng, threads)
    sets += [Expression(TO_MOVE.name), *rng.sample(known, min(len(known), _SETS_REVISITED))]
    taken = {feature.form for feature in found}
    forms = functools.partial(best_forms, residuals, prices, conditions(residuals.positions))
    with threads.map(forms, dict.fromkeys(sets)) as results:
        return [one for some in results for one in some if one.worth > 0 and one.feature.form not in taken]


def _forward(residuals: Residuals, prices: Prices, candidates: Sequence[Fitted]) -> list[Fitted]:
    """Forward selection, by the lesser of a candidate's gains in the searched and the held-out games."""
    if not candidates:
        return []
    columns = np.stack([one.column for one in candidates])
    is_open = residuals.novelty(columns) >= _LEAST_NOVELTY
    columns -= columns @ residuals.basis.T @ residuals.basis
    errors = residuals.unexplained.copy()
    costs = np.array([prices.of(one.feature) + one.chance for one in candidates])
    discounts = np.array([discount(one.feature) for one in candidates])
    searched = slice(residuals.searched)
    held_out = slice(residuals.searched, None)
    game_starts = np.flatnonzero(np.diff(residuals.samples.games[held_out], prepend=-1))
    chosen: list[Fitted] = []
    while len(chosen) < _MOST_NEW:
        by_game = np.add.reduceat(columns[:, held_out] * errors[held_out], game_starts, axis=1)
        is_confirmed = by_game.sum(axis=1) > _LEAST_Z * np.sqrt(squared_norms(by_game))
        gains = np.minimum(*(_gains(columns[:, part], errors[part], len(errors)) for part in (searched, held_out)))
        worths = np.where(is_open & is_confirmed, discounts * gains / residuals.total - costs, 0)
        if worths[best := int(worths.argmax())] <= 0:
            break
        chosen.append(candidates[best])
        is_open[best] = False
        unit = columns[best] / np.linalg.norm(columns[best])
        errors -= (errors @ unit) * unit
        columns -= np.outer(columns @ unit, unit)
    return chosen


def _gains(columns: Floats, errors: Floats, count: int) -> Floats:
    """Scaled to `count` positions. A column that would need its sign changed gains nothing."""
    gains: Floats = np.maximum(columns @ errors, 0) ** 2 / (squared_norms(columns) + 1e-12) * (count / len(errors))
    return gains


def _backward(
    residuals: Residuals, prices: Prices, found: Sequence[Feature], added: Sequence[Fitted], most_terms: int
) -> list[Feature]:
    """Backward elimination, of what the other terms make useless and then of what exceeds the limits."""
    names = list(residuals.model.layout.terms)
    features = {names.index(f"{GROUP}.{feature.name}"): feature for feature in found}
    features |= {len(names) + at: one.feature for at, one in enumerate(added)}
    costs = {at: prices.of(feature) for at, feature in features.items()}
    columns = np.vstack([residuals.terms, *(one.column for one in added)])
    gram = (columns @ columns.T).astype(np.float64)
    inverse = np.linalg.inv(gram + np.diag(1e-4 * gram.diagonal() + 1e-9))
    is_old = np.arange(len(columns)) < len(names)
    factors = is_old + inverse @ (columns @ residuals.errors) * np.where(is_old, _TRUST_IN_NEW_GAMES, 1)
    while features:
        gains = {at: max(factors[at], 0) ** 2 / inverse[at, at] / residuals.total for at in features}
        worst = min(features, key=lambda at: gains[at] / costs[at])
        weights = sum(map(prices.weights, features.values()))
        fits = len(features) <= most_terms and weights <= max(most_terms, 6) * WEIGHTS_A_TERM + 0.5
        if fits and gains[worst] >= _SHARE_OF_PRICE_TO_STAY * costs[worst]:
            break
        del features[worst]
        factors = factors - inverse[worst] * factors[worst] / inverse[worst, worst]
        inverse = inverse - np.outer(inverse[worst], inverse[worst]) / inverse[worst, worst]
    order = sorted(features, key=lambda at: -gains[at])
    return [msgspec.structs.replace(features[at], gain=round(float(gains[at]), 5)) for at in order]

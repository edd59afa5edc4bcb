"""Replaces earlier features by simpler forms that do nearly as well in new games."""

from collections.abc import Iterator

import numpy as np

from selfplay.discovery.feature import Feature
from selfplay.discovery.feature_file import GROUP
from selfplay.discovery.positions import Floats
from selfplay.discovery.prices import Prices, discount
from selfplay.discovery.residuals import Residuals
from selfplay.native.stopping import Stop


def simplest_form(residuals: Residuals, prices: Prices, feature: Feature, _: Stop) -> Feature:
    """The feature itself, or one with a literal or an index fewer if that saves more than it loses."""
    term = list(residuals.model.layout.terms).index(f"{GROUP}.{feature.name}")
    column = residuals.terms[term]
    own = residuals.unique_direction(term)
    savings = {feature: 0.0}
    for simpler in _simpler_forms(feature):
        lost = column - _imitation(residuals, simpler, column)
        lost += (lost @ own) * own - residuals.basis @ lost @ residuals.basis  # The other terms make up for some.
        # The mean of the loss if the present weights are right, and the loss in these games.
        loss = float(lost @ lost + lost @ residuals.unexplained) / residuals.total
        clarity = feature.gain * (1 - discount(feature) / discount(simpler))
        savings[simpler] = prices.of(feature) - prices.of(simpler, replacing=feature) + clarity - loss
    best = max(savings, key=savings.__getitem__)
    return feature if best is feature else Feature(best.counted, best.indices, gain=feature.gain)


def _simpler_forms(feature: Feature) -> Iterator[Feature]:
    yield from (Feature(counted, feature.indices) for counted in feature.counted.less_one_literal())
    for dropped in feature.indices:
        yield Feature(feature.counted, tuple(index for index in feature.indices if index != dropped))


def _imitation(residuals: Residuals, feature: Feature, column: Floats) -> Floats:
    """The nearest that the feature can come to a column."""
    columns = (residuals.positions.values(feature)[:, None] * residuals.by_phase).reshape(-1, len(column))
    gram = (columns @ columns.T).astype(np.float64)
    weights = np.linalg.solve(gram + np.diag(1e-4 * gram.diagonal() + 1e-6), columns @ column)
    imitation: Floats = weights.astype(np.float32) @ columns
    return imitation

"""The default estimator, for use on any matrix."""

from selfplay.regression.estimator import Regression

__all__ = ["Regression"]

"""The odds that a memory is of use to a prompt: a logistic model, fitted by `benchmarks/fit.py`."""

from collections.abc import Mapping

import attrs


@attrs.frozen(kw_only=True)
class Thresholds:
    """In log odds."""

    quote: float
    point: float


@attrs.frozen(kw_only=True)
class Model:
    weights: Mapping[str, float]
    bias: float
    opening: Thresholds
    """For the first prompt of a context, and for a question."""
    later: Thresholds
    """A follow-up is harder to judge, so it is quoted to less readily, and pointed more."""

    def log_odds(self, signals: Mapping[str, float]) -> float:
        return self.bias + sum(weight * signals[name] for name, weight in self.weights.items())


MODEL = Model(
    weights={
        "words": 8.06,
        "coverage": 0.88,
        "meaning": 7.37,
        "passage": 1.64,
        "request": -2.23,
        "session": 6.43,
        "length": 0.11,
        "other_error": -0.46,
        "specificity": 6.05,
        "size": -0.49,
        "question": 0.54,
        "few_sessions": 1.43,
        "follow_up": -4.07,
        "so_far": 3.83,
    },
    bias=-11.2,
    opening=Thresholds(quote=0.2, point=-0.5),
    later=Thresholds(quote=1.8, point=-1.15),
)

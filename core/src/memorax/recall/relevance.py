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
        "words": 8.02,
        "coverage": 0.88,
        "meaning": 7.16,
        "passage": 1.8,
        "request": -2.16,
        "session": 6.44,
        "length": 0.1,
        "other_error": -0.47,
        "specificity": 6.06,
        "size": -0.49,
        "question": 0.52,
        "few_sessions": 1.43,
        "follow_up": -4.11,
        "so_far": 3.91,
    },
    bias=-11.11,
    opening=Thresholds(quote=0.25, point=-0.45),
    later=Thresholds(quote=2.0, point=-1.15),
)

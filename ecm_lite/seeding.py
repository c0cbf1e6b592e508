"""One seed for everything, so that the same seed gives the same levels."""

from typing import Any

from sklearn.base import clone


def seeded(estimator: Any, seed: int) -> Any:
    """Clone an estimator, and give `seed` to each of its parts that has none."""
    unseeded = [
        name
        for name, value in estimator.get_params().items()
        if name.split("__")[-1] == "random_state" and value is None
    ]
    return clone(estimator).set_params(**dict.fromkeys(unseeded, seed))

"""One seed for everything, so that the same seed gives the same levels."""

from copy import deepcopy
from numbers import Integral
from typing import Any

from sklearn.base import clone
from sklearn.utils import check_random_state


def one_seed(random_state: Any) -> int:
    """Settle on one number, so that `retune` repeats what `fit` drew."""
    if isinstance(random_state, Integral):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))


def fresh_copy(model: Any) -> Any:
    """Copy an estimator or a splitter. CatBoost's lists of features make `clone` give up."""
    try:
        return clone(model, safe=False)
    except RuntimeError:
        return deepcopy(model)


def seeded(model: Any, seed: int) -> Any:
    """Copy an estimator or a splitter, and give `seed` to each of its parts that has none."""
    model = fresh_copy(model)
    parameters = model.get_params() if hasattr(model, "get_params") else {}
    for name, value in parameters.items():
        if name.split("__")[-1] == "random_state" and value is None:
            model.set_params(**{name: seed})
    for part in [model, *parameters.values()]:
        if hasattr(part, "get_n_splits") and getattr(part, "random_state", seed) is None:
            part.random_state = seed
    return model

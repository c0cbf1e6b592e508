"""The form in which checked rows are handed to the stages."""

from dataclasses import dataclass, field, replace
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np


@dataclass(frozen=True)
class Rows:
    """Some rows of a table.

    Attributes
    ----------
    X : DataFrame or ndarray
        As the regressor takes them.
    standardised : ndarray
        As distances are measured. The last column only marks values that training never showed.
    robust : ndarray
        The same on the guard's scale, which a few wild rows cannot stretch.
    unseen : ndarray of bool
        The cells of X that hold something which training never showed.
    y : ndarray
        Their targets. Queries have none.
    per_row, shared : dict
        Arguments of the regressor's `fit`: those with an entry for each row, and the others.
    """

    X: Any
    standardised: np.ndarray
    robust: np.ndarray
    unseen: np.ndarray
    y: np.ndarray = field(default_factory=lambda: np.empty(0))
    per_row: dict[str, np.ndarray] = field(default_factory=dict)
    shared: dict[str, Any] = field(default_factory=dict)

    @property
    def features(self) -> np.ndarray:
        """The standardised features, less the last column."""
        return self.standardised[:, :-1]

    def __getitem__(self, positions: np.ndarray) -> "Rows":
        if nw.dependencies.is_into_dataframe(self.X) and not hasattr(self.X, "iloc"):
            X = nw.from_native(self.X)[positions].to_native()
        else:
            X = self.X.take(positions, axis=0)
        names = ("standardised", "robust", "unseen", "y")
        arrays = {name: getattr(self, name)[positions] for name in names}
        per_row = {name: values[positions] for name, values in self.per_row.items()}
        return replace(self, X=X, per_row=per_row, **arrays)

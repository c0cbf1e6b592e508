"""The form in which checked rows are handed to the stages."""

from dataclasses import dataclass, field
from typing import Any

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
    y : ndarray
        Their targets. Queries have none.
    per_row : dict of str to ndarray
        Arguments of the regressor's `fit` that have an entry for each row, such as weights.
    """

    X: Any
    standardised: np.ndarray
    y: np.ndarray = field(default_factory=lambda: np.empty(0))
    per_row: dict[str, np.ndarray] = field(default_factory=dict)

    @property
    def features(self) -> np.ndarray:
        """The standardised features, less the last column."""
        return self.standardised[:, :-1]

    def __getitem__(self, positions: np.ndarray) -> "Rows":
        X = self.X.iloc[positions] if hasattr(self.X, "iloc") else self.X[positions]
        per_row = {name: values[positions] for name, values in self.per_row.items()}
        return Rows(X, self.standardised[positions], self.y[positions], per_row)

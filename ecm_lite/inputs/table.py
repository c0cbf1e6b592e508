"""One value that holds a table with its encoding. It is built once, and sliced for each cut."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from sklearn.preprocessing import StandardScaler
from sklearn.utils import _safe_indexing

from ecm_lite.inputs.encoding import Encoded, Encoder
from ecm_lite.inputs.regressors import take_arguments


class Standardiser:
    """Put every column on one scale, which is learnt from the encoded training rows.

    A number becomes its distance from the mean, in standard deviations. A blank becomes 0 and
    sets a flag. Text has a flag for each category. The last column is 0, except in a row with a
    value that training never showed: that row is far from all, but keeps its natural neighbours.
    """

    def __init__(self, encoder: Encoder, training: Encoded) -> None:
        self.encoder = encoder
        self.centres = self.spreads = np.empty(0)
        if encoder.measured:
            scaler = StandardScaler().fit(training.numbers)
            self.centres, self.spreads = scaler.mean_, scaler.scale_
        self.far = 0.0  # no training row needs it
        widths = np.ptp(own_columns(self.transform(training)), axis=0)
        self.far = np.linalg.norm(widths) + 1  # further than any two training rows are apart

    def transform(self, rows: Encoded) -> np.ndarray:
        """Return one row of standardised numbers for each row."""
        has_unseen_value = (rows.support == 0).any(axis=1)
        last_column = np.where(has_unseen_value, self.far, 0)
        return np.column_stack([self.scaled(rows.numbers), rows.flags, last_column])

    def scaled(self, numbers: np.ndarray) -> np.ndarray:
        """Standardise the columns of numbers."""
        return np.nan_to_num((numbers - self.centres) / self.spreads)


def own_columns(standardised: np.ndarray) -> np.ndarray:
    """Leave out the last column, which only marks a value that training never showed."""
    return standardised[:, :-1]


@dataclass(frozen=True)
class Table:
    """Rows that are already checked, in the two forms that the method needs.

    Attributes
    ----------
    X : DataFrame or ndarray
        The rows as the user gave them, for the regressor.
    standardised : ndarray
        The same rows as numbers on one scale, for distances.
    encoded, standardiser
        The numbers before scaling, and the scale.
    position : ndarray of int
        Each row's position in the user's table.
    y, groups, arguments
        For training rows: the targets, any groups, and the arguments of the regressor's `fit`.

    Examples
    --------
    >>> training = Table.of(np.array([[0], [10]]))
    >>> Table.of(np.array([[5], [20]]), training.standardiser).features
    array([[0.],
           [3.]])
    """

    X: Any
    standardised: np.ndarray
    encoded: Encoded
    standardiser: Standardiser
    position: np.ndarray
    y: np.ndarray = field(default_factory=lambda: np.empty(0))
    groups: Any = None
    arguments: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, X: Any, standardiser: Standardiser | None = None, **more: Any) -> Self:
        """Encode rows, on the scale of the training rows. Without a scale, they are those rows."""
        encoder = standardiser.encoder if standardiser else Encoder(X)
        encoded = encoder.encode(X)
        standardiser = standardiser or Standardiser(encoder, encoded)
        more.setdefault("position", np.arange(len(X)))
        return cls(X, standardiser.transform(encoded), encoded, standardiser, **more)

    def __len__(self) -> int:
        return len(self.position)

    @property
    def features(self) -> np.ndarray:
        """The standardised features alone."""
        return own_columns(self.standardised)

    def take(self, rows: np.ndarray) -> Self:
        """Keep the training rows at some positions."""
        return replace(
            self,
            X=_safe_indexing(self.X, rows),
            standardised=self.standardised[rows],
            encoded=Encoded(*(part[rows] for part in self.encoded)),
            position=self.position[rows],
            y=self.y[rows],
            groups=None,  # only splitters need them
            arguments=take_arguments(self.arguments, rows, len(self)),
        )

"""One value that holds a table with its encoding. It is built once, and sliced for each cut."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.preprocessing import StandardScaler
from sklearn.utils import _safe_indexing

from ecm_lite.inputs.encoding import Encoded, Encoder
from ecm_lite.inputs.leaks import first_twins, times_of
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
    is_copy : ndarray of bool
        For training rows: whether an earlier row has the same features and the same target.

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
    is_copy: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=bool))
    groups: Any = None
    arguments: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, X: Any, standardiser: Standardiser | None = None, **more: Any) -> Self:
        """Encode rows, on the scale of the training rows. Without a scale, they are those rows."""
        encoder = standardiser.encoder if standardiser else Encoder(X, more.get("y"))
        encoded = encoder.encode(X)
        standardiser = standardiser or Standardiser(encoder, encoded)
        more.setdefault("position", np.arange(len(X)))
        table = cls(X, standardiser.transform(encoded), encoded, standardiser, **more)
        if "y" not in more:
            return table
        is_copy = pd.DataFrame({"twin": table.twin, "y": table.y}).duplicated()
        return replace(table, is_copy=is_copy.to_numpy())

    def __len__(self) -> int:
        return len(self.position)

    @property
    def features(self) -> np.ndarray:
        """The standardised features alone."""
        return own_columns(self.standardised)

    @cached_property
    def times(self) -> np.ndarray | None:
        """Each row's time, if the rows are in the order of some dates."""
        return times_of(self.X)

    @cached_property
    def twin(self) -> np.ndarray:
        """For each row, the position of the first row with the same features."""
        return first_twins(self.encoded, self.times)

    def take(self, rows: np.ndarray) -> Self:
        """Keep the training rows at some positions."""
        return replace(
            self,
            X=_safe_indexing(self.X, rows),
            standardised=self.standardised[rows],
            encoded=Encoded(*(part[rows] for part in self.encoded)),
            position=self.position[rows],
            y=self.y[rows],
            is_copy=self.is_copy[rows],
            groups=None,  # only splitters need them
            arguments=take_arguments(self.arguments, rows, len(self)),
        )

    def as_new_to(self, base: Self) -> Self:
        """Mark the rows with a category or a blank that a base lacks, as a query's would be."""
        ours, known = self.encoded, base.encoded
        is_new = (np.isnan(ours.numbers) & ~np.isnan(known.numbers).any(axis=0)).any(axis=1)
        for codes, known_codes in zip(ours.codes.T, known.codes.T, strict=True):
            is_new |= ~np.isin(np.nan_to_num(codes), np.nan_to_num(known_codes))
        return replace(self, standardised=np.c_[self.features, is_new * self.standardiser.far])

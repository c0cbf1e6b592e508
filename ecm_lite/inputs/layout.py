"""What an ECM remembers of its training table, so that it can read queries in the same way."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ecm_lite.inputs.table import Standardiser, Table


@dataclass(frozen=True)
class Layout:
    """The training table's column names, row labels, cells and scale."""

    names: list[Any] | None  # an array has none
    index: pd.Index
    rows: pd.DataFrame | None  # models in stored formats 1 and 2 did not keep them
    standardiser: Standardiser

    def read(self, X: Any) -> tuple[Table, np.ndarray]:
        """Encode queries, and mark the cells that have text where training had a number or a date.

        Such a cell gets a stand-in, so that it stops only its own row.
        """
        is_unreadable = np.zeros(X.shape, dtype=bool)
        for column in self.standardiser.encoder.measured if isinstance(X, pd.DataFrame) else []:
            cells = X.iloc[:, column]
            if cells.dtype.kind not in "OT":
                continue
            text = cells.astype(object).where([isinstance(cell, str) for cell in cells])
            is_number = np.isfinite(pd.to_numeric(text, errors="coerce").astype(float))
            is_unreadable[:, column] = text.notna() & ~is_number
            if is_unreadable[:, column].any():
                X = X.copy()
                mended = cells.astype(object).mask(is_unreadable[:, column], self._stand_in(column))
                X.isetitem(column, mended.infer_objects())
        return Table.of(X, self.standardiser), is_unreadable

    def _stand_in(self, column: int) -> Any:
        """Give a value that the regressor can take in a column. Its answer for it is not used."""
        return 0 if self.rows is None else self.rows.iloc[:, column].bfill().iloc[0]

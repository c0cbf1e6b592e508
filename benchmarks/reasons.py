"""Are the causes that `explain` cites true? Put them back to ordinary values, and ask again."""

from typing import Any

import numpy as np
import pandas as pd


def becomes_trusted(ecm: Any, training: pd.DataFrame, queries: pd.DataFrame) -> pd.DataFrame:
    """For each warned query, say whether the guard `stopped` it, and whether it is `cleared`."""
    warned = queries[ecm.assess(queries)["level"] != "Trusted"].reset_index(drop=True)
    if warned.empty:
        return pd.DataFrame({"stopped": [], "cleared": []}, dtype=bool)
    rows, _ = ecm.layout_.read(warned)
    near = ecm.method_.describe(rows).near
    stopped = ecm.guard_.inspect(rows.encoded, near)[0] > 0
    table, cells = ecm.meta_features(warned), warned.copy()
    usual = ecm.method_.meta_features[ecm.rehearsal_.is_ordinary].median()
    origins = rows.standardiser.encoder.origins()
    for query, kind, name in ecm.explain(warned).causes.to_numpy():
        if kind == "guard":
            column = training[name].dropna().sort_values()
            is_number = column.dtype.kind in "iuf"
            cells.loc[query, name] = (
                column.iloc[len(column) // 2] if is_number else column.mode()[0]
            )
            continue
        inputs = table.filter(regex=rf"^{name}(_\d+)?$").columns
        if kind == "column":
            is_its = origins == training.columns.get_loc(name)
            inputs = table.filter(like="original_features").columns[is_its]
        table.loc[query, inputs] = usual[inputs]
    by_assessor = ecm.assessor_.judge(table, ecm.method_.thresholds_for(near))[0] == 0
    by_cells = ecm.assess(cells)["level"] == "Trusted"
    return pd.DataFrame({"stopped": stopped, "cleared": np.where(stopped, by_cells, by_assessor)})

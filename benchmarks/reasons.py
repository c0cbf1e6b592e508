"""Are the causes that `explain` cites true? Put them back to ordinary values, and ask again."""

from typing import Any

import numpy as np
import pandas as pd


def stopped(ecm: Any, queries: pd.DataFrame) -> np.ndarray:
    """Say which queries the guard stops."""
    rows = ecm.layout_.table(ecm.layout_.columns_in(queries))
    return ecm.guard_.inspect(rows.encoded, ecm.method_.describe(rows).near).excess > 0


def becomes_trusted(ecm: Any, training: pd.DataFrame, queries: pd.DataFrame) -> pd.DataFrame:
    """For each warned query, say whether the guard `stopped` it, and whether it is `cleared`.

    A row is cleared if it is Trusted with its cited columns ordinary, or its cited meta-features.
    """
    warned = queries[ecm.assess(queries)["level"] != "Trusted"].reset_index(drop=True)
    if warned.empty:
        return pd.DataFrame(columns=["stopped", "cleared", "n_cited"], dtype=bool)
    table, cells, n_cited = ecm.meta_features(warned), warned.copy(), np.zeros(len(warned))
    usual = ecm.method_.meta_features[ecm.rehearsal_.is_ordinary].median()
    for query, kind, name in ecm.explain(warned).causes.to_numpy():
        n_cited[query] += 1
        if kind == "meta-feature":
            inputs = table.filter(regex=rf"^{name}(_\d+)?$").columns
            table.loc[query, inputs] = usual[inputs]
            continue
        column = training[name].dropna().sort_values()
        is_measured = column.dtype.kind in "iufM"
        cells.loc[query, name] = column.iloc[len(column) // 2] if is_measured else column.mode()[0]
    is_stopped = stopped(ecm, warned)
    by_assessor = ecm.assessor_.judge(table, np.tile(ecm.thresholds_, (len(table), 1)))[0] == 0
    cleared = (ecm.assess(cells)["level"] == "Trusted") | (by_assessor & ~is_stopped)
    return pd.DataFrame({"stopped": is_stopped, "cleared": cleared, "n_cited": n_cited})

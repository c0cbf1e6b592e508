"""Say in words why a prediction got its level."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd

from ecm_lite.guard import Reason
from ecm_lite.meta_features import MetaFeature, Neighbourhood, name_of

UNUSUAL = 0.90  # above this share of the rehearsed values, a meta-feature is worth a mention
STOPS = {  # for each of the guard's views
    "rare": "in the columns {}, it has a blank or a value that training never or hardly showed",
    "column": "in the columns {}, its value is far from the values in the training rows",
    "relation": "the columns {} move together in the training rows, and this row breaks that",
    "distance": "this row is further from the training rows than rehearsal went",
    "weighted": "in the columns that the regressor uses, this row is far from the training rows",
}


@dataclass
class Findings:
    """All that was found out about some queries, on the way to their `verdicts`."""

    near: Neighbourhood
    neighbour_rows: np.ndarray
    table: pd.DataFrame
    verdicts: pd.DataFrame
    stops: Sequence[Reason]


@dataclass(repr=False)
class Explanation:
    """Why some predictions got their levels. Print it, or read its parts.

    Attributes
    ----------
    sentence : str
        The verdict and its reasons, one line for each query.
    unusual : DataFrame
        The meta-features above 90% of their rehearsed values. They describe the query, and are
        not a trace of the assessor's reasoning.
    neighbours : DataFrame
        The k nearest training rows of each query, under their index labels.
    """

    sentence: str
    unusual: pd.DataFrame
    neighbours: pd.DataFrame

    def __repr__(self) -> str:
        parts = [fill(line, 88) for line in self.sentence.splitlines()]
        for title, table in [("Unusual", self.unusual), ("Neighbours", self.neighbours)]:
            if len(table):
                parts.append(
                    f"{title}:\n{table.to_string(index=False, float_format='{:.4g}'.format)}"
                )
        return "\n\n".join(parts)


def explain_rows(
    found: Findings,
    rehearsed: pd.DataFrame,
    functions: Sequence[MetaFeature],
    training_index: pd.Index,
    columns: Sequence[Any],
) -> Explanation:
    """Explain each query, by the guard's reason or else by comparing it with the records."""
    verdicts, near = found.verdicts, found.near
    sentences, unusual, k = [], [], near.distances.shape[1]
    names, values = found.table.columns.tolist(), found.table.to_numpy()
    ranks = map(np.searchsorted, np.sort(rehearsed.to_numpy().T), values.T)
    above = np.column_stack(list(ranks)) / len(rehearsed)
    words = {name_of(function): _in_words(function) for function in functions}
    for i, (query, prediction, level, _) in enumerate(verdicts.itertuples()):
        high = [j for j in np.argsort(-above[i], kind="stable") if above[i, j] > UNUSUAL]
        unusual += [(query, names[j], values[i, j], above[i, j]) for j in high]
        reasons = [
            f"{words[names[j]]} (above {int(above[i, j] * 100)}% of rehearsed cases)"
            for j in high
            if names[j] in words  # numbered columns have no words of their own
        ]
        opening = f"The prediction {prediction:.4g} is {level}"
        if stop := found.stops[i]:
            view, positions = stop
            sentences.append(f"{opening}: {STOPS[view].format([columns[j] for j in positions])}.")
        else:
            sentences.append(opening + _why(level, reasons[:3]))
    neighbours = {
        "query": verdicts.index.to_flat_index().repeat(k),
        "row": training_index.to_flat_index().to_numpy()[found.neighbour_rows[:, :k].ravel()],
        "distance": near.distances.ravel(),
        "weight": near.weights.ravel(),
        "target": near.targets.ravel(),
        "prediction": near.fitted.ravel(),
    }
    return Explanation(
        "\n".join(sentences),
        pd.DataFrame(unusual, columns=["query", "meta_feature", "value", "above"]),
        pd.DataFrame(neighbours),
    )


def _why(level: str, reasons: list[str]) -> str:
    """Finish the sentence of a query that the guard let through."""
    if reasons:
        link = ", although it stands out in" if level == "Trusted" else ". It stands out in"
        return f"{link} {'; '.join(reasons)}."
    if level == "Trusted":
        return ": nothing about it stands out."
    return ": no one reason stands out, but similar rehearsed cases had large errors."


def _in_words(function: MetaFeature) -> str:
    """Put a meta-feature in words, by its docstring."""
    if isinstance(function, partial):
        return _in_words(function.func)
    summary = (function.__doc__ or name_of(function)).strip().splitlines()[0]
    words = summary.split(": ", 1)[-1].rstrip(".")
    return words[:1].lower() + words[1:]

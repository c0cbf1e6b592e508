"""Say in words why a prediction got its level."""

from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd

from ecm_lite.inputs.checks import Layout
from ecm_lite.meta_features import MetaFeature, Neighbourhood, name_of
from ecm_lite.rows import Rows

UNUSUAL = 0.90  # above this share of the rehearsed values, a meta-feature is worth a mention


@dataclass
class Findings:
    """All that was found out about some queries, on the way to their `verdicts`."""

    queries: Rows
    near: Neighbourhood
    neighbour_rows: np.ndarray
    table: pd.DataFrame
    guarded: np.ndarray
    verdicts: pd.DataFrame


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
    found: Findings, rehearsed: pd.DataFrame, functions: Sequence[MetaFeature], layout: Layout
) -> Explanation:
    """Explain each query, given the meta-features of the rehearsed records."""
    verdicts, near = found.verdicts, found.near
    unseen = pd.DataFrame(found.queries.unseen, columns=layout.columns)
    sentences, unusual, k = [], [], near.distances.shape[1]
    for i, (query, verdict) in enumerate(verdicts.iterrows()):
        high = _unusual_values(found.table.iloc[i], rehearsed)
        new_columns = list(unseen.columns[unseen.iloc[i]])
        sentences.append(_describe(verdict, high, functions, found.guarded[i], new_columns))
        unusual += [(query, *each) for each in high.itertuples(index=False)]
    neighbours = {
        "query": verdicts.index.to_flat_index().repeat(k),
        "row": layout.index.to_flat_index().to_numpy()[found.neighbour_rows[:, :k].ravel()],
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


def _unusual_values(values: pd.Series, rehearsed: pd.DataFrame) -> pd.DataFrame:
    """List one query's unusually high meta-features, the most unusual first."""
    share = (rehearsed.to_numpy() < values.to_numpy()).mean(axis=0)
    table = pd.DataFrame({"meta_feature": values.index, "value": values.array, "above": share})
    return table[share > UNUSUAL].sort_values("above", ascending=False, kind="stable")


def _describe(
    verdict: pd.Series,
    unusual: pd.DataFrame,
    functions: Sequence[MetaFeature],
    guarded: bool,
    unseen: list[Any],
) -> str:
    """Write one query's sentence. A meta-feature is put in words by its docstring."""
    opening = f"The prediction {verdict['prediction']:.4g} is {verdict['level']}"
    if guarded and unseen:
        return f"{opening}: training had next to no rows with its value in the columns {unseen}."
    if guarded:
        return f"{opening}: this row is further from the training rows than rehearsal went."
    words = {name_of(function): _in_words(function) for function in functions}
    reasons = [
        f"{words[name]} (above {int(share * 100)}% of rehearsed cases)"
        for name, share in zip(unusual["meta_feature"], unusual["above"], strict=True)
        if name in words  # numbered columns have no words of their own
    ][:3]
    trusted = verdict["level"] == "Trusted"
    if reasons:
        link = ", although it stands out in" if trusted else ". It stands out in"
        return f"{opening}{link} {'; '.join(reasons)}."
    if trusted:
        return f"{opening}: nothing about it stands out."
    return f"{opening}: no one reason stands out, but similar rehearsed cases had large errors."


def _in_words(function: MetaFeature) -> str:
    summary = (function.__doc__ or name_of(function)).strip().splitlines()[0]
    words = summary.split(": ", 1)[-1].rstrip(".")
    return words[:1].lower() + words[1:]

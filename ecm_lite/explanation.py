"""Say in words why a prediction got its level."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from textwrap import fill
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ecm_lite.causes import find_causes
from ecm_lite.guard import Reason
from ecm_lite.inputs.encoding import Encoder, as_pandas
from ecm_lite.inputs.layout import Layout
from ecm_lite.inputs.table import Table
from ecm_lite.meta_features import (
    MetaFeature,
    Neighbourhood,
    meta_feature_table,
    name_of,
    original_features,
)
from ecm_lite.method import Method
from ecm_lite.wording import Columns, plain

UNUSUAL = 0.90  # the share of its rehearsed values that an unusual meta-feature is above
MAX_COLUMNS = 3  # the most that one list in a sentence names
STOPS = {  # for an unreadable cell, and for each of the guard's views
    "unreadable": "it has text where training had a number or a date, so it has no prediction",
    "rare": "it has a value that the training rows never or hardly showed",
    "column": "it has a value with too few values near it in the training rows",
    "relation": "some columns move together in the training rows, and this row breaks that",
    "distance": "all its values together are far from those of the training rows",
    "weighted": "in the columns that the regressor uses, this row is far from the training rows",
}


class Findings(NamedTuple):
    """All that was found out about some queries, on the way to their `verdicts`."""

    queries: Table  # with a stand-in for each unreadable cell
    near: Neighbourhood
    neighbour_rows: np.ndarray
    table: pd.DataFrame
    verdicts: pd.DataFrame
    stops: list[Reason]


@dataclass(repr=False)
class Explanation:
    """Why some predictions got their levels. Print it, or read its parts.

    Attributes
    ----------
    sentence : str
        The level and its causes, one line for each query.
    causes : DataFrame
        What drove each warning, strongest first. `kind` is "meta-feature" or "column" for an input
        of the assessor, and "guard" for a column that the guard objects to. They are causes of
        the warning, and need not be causes of the error.
    similar : DataFrame
        Each query, and under it its nearest training rows, in your own columns.
    neighbours : DataFrame
        The same training rows, with their distances and weights.
    unusual : DataFrame
        The meta-features above 90% of their rehearsed values, whether or not they are causes.
    """

    sentence: str
    unusual: pd.DataFrame
    neighbours: pd.DataFrame
    causes: pd.DataFrame = field(default_factory=pd.DataFrame)
    similar: pd.DataFrame = field(default_factory=pd.DataFrame)

    def __repr__(self) -> str:
        parts = [fill(line, 88) for line in self.sentence.splitlines()]
        if len(self.similar):
            cells = self.similar.map(plain).rename(index=plain)
            cells.iloc[:, 0] = cells.iloc[:, 0].replace("blank", "unknown")  # a query's target
            table = cells.to_string(line_width=96, max_cols=12)
            parts.append(f"The nearest training rows:\n{table}")
        return "\n\n".join(parts)


class Candidate(NamedTuple):
    """A possible cause: one meta-feature, or one of the user's columns."""

    inputs: list[int]  # its positions in the table of meta-features
    function: MetaFeature
    column: int | None = None


def explain_rows(X: Any, found: Findings, method: Method, known: Layout) -> Explanation:
    """Explain each query, by the guard's reason or else by what drove the assessor."""
    queries, verdicts = as_pandas(X), found.verdicts
    columns = Columns(queries, found.queries.encoded, known)
    candidates = _candidates(method.functions, known.standardiser.encoder, found.near)
    # Each row's two thresholds go with it, as two last columns that no trial changes.
    values = np.c_[found.table, method.thresholds_for(found.near)]
    usual = np.r_[np.median(method.meta_features[method.records.is_ordinary], axis=0), 0, 0]

    def judge(trials: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        table = pd.DataFrame(trials[:, :-2], columns=found.table.columns)
        return method.assessor.judge(table, trials[:, -2:])

    is_stopped = np.array([stop is not None for stop in found.stops])
    is_warned = (verdicts["level"] != "Trusted").to_numpy()
    # If usual meta-features would get the same level, the cause is a strict threshold.
    if_usual, _ = judge(np.c_[np.tile(usual[:-2], (len(values), 1)), values[:, -2:]])
    is_worse_than_usual = verdicts["level"].cat.codes.to_numpy() > if_usual
    asked = np.flatnonzero(is_worse_than_usual & ~is_stopped)
    inputs = [candidate.inputs for candidate in candidates]
    searched = dict(
        zip(asked.tolist(), find_causes(judge, values[asked], usual, inputs), strict=True)
    )

    sentences, causes = [], []
    for i, (query, prediction, level, risk) in enumerate(verdicts.itertuples()):
        subject = "This row" if np.isnan(prediction) else f"The prediction {plain(prediction)}"
        opening = f"{subject} is {level}"
        size = f" Expected error: {plain(risk, 2)}."
        if stop := found.stops[i]:
            view, named = stop
            named = named or columns.unusual(i)
            causes += [(query, "guard", columns.names[column]) for column in named]
            sentences.append(f"{opening}: {STOPS[view]}.{_cells('See', columns, i, named)}")
        elif i in searched:
            positions, is_enough = searched[i]
            drivers = [candidates[position] for position in positions]
            causes += [(query, *_kind_and_name(each, columns)) for each in drivers]
            phrases = [_phrase(each, values[i], usual, columns, i) for each in drivers]
            named = [each.column for each in drivers if each.column is not None]
            others = [column for column in columns.unusual(i) if column not in named]
            unusual = _cells("Unusual in this row", columns, i, others)
            opinions = _opinions(found.near.challengers, i)
            sentences.append(f"{opening}{_because(phrases, is_enough)}{size}{opinions}{unusual}")
        elif is_warned[i]:
            first, second = map(plain, values[i, -2:], (3, 3))
            strict = f"its thresholds are {first} and {second}, and at those"
            sentences.append(f"{opening}: {strict} even an ordinary row is warned.{size}")
        else:
            expected = "an error within the tolerance" if method.tolerance else "an ordinary error"
            sentences.append(f"{opening}: we expect {expected}.{size}")
    neighbours = _neighbours(found, known.index)
    return Explanation(
        "\n".join(sentences),
        _unusual_meta_features(found.table.set_axis(verdicts.index), method.meta_features),
        neighbours,
        pd.DataFrame(causes, columns=["query", "kind", "name"]),
        _similar(known, queries, found, neighbours["row"]),
    )


def _candidates(
    functions: Sequence[MetaFeature], encoder: Encoder, near: Neighbourhood
) -> list[Candidate]:
    candidates, start = [], 0
    for function in functions:
        inputs = start + np.arange(meta_feature_table(near, [function]).shape[1])
        start += len(inputs)
        if function is original_features:
            origins = encoder.origins()
            for column in np.unique(origins):
                candidates.append(Candidate(inputs[origins == column].tolist(), function, column))
        else:
            candidates.append(Candidate(inputs.tolist(), function))
    return candidates


def _kind_and_name(cause: Candidate, columns: Columns) -> tuple[str, Any]:
    if cause.column is None:
        return "meta-feature", name_of(cause.function)
    return "column", columns.names[cause.column]


def _phrase(cause: Candidate, row: np.ndarray, usual: np.ndarray, columns: Columns, i: int) -> str:
    if cause.column is not None:
        return columns.describe(i, cause.column)
    value, typical = row[cause.inputs].mean(), usual[cause.inputs].mean()
    if value > 1.1 * typical > 0:
        return f"{_in_words(cause.function)} ({plain(value / typical, 2)} times the usual value)"
    return f"{_in_words(cause.function)} ({plain(value, 3)}, usually about {plain(typical, 3)})"


def _because(phrases: list[str], is_enough: bool) -> str:
    if not phrases:
        return ". It has many small causes."
    if not is_enough:
        return f". It has many causes. The largest: {'; '.join(phrases)}."
    return f". {'Cause' if len(phrases) == 1 else 'Causes'}: {'; '.join(phrases)}."


def _opinions(challengers: np.ndarray, query: int) -> str:
    if not challengers.size:
        return ""
    predictions = challengers[query]
    return f" Other models predict {plain(predictions.min())} to {plain(predictions.max())}."


def _cells(title: str, columns: Columns, query: int, named: list[int]) -> str:
    """Make a sentence that lists some of a query's cells, or nothing if there are none."""
    listed = [columns.describe(query, column) for column in named[:MAX_COLUMNS]]
    if len(named) > MAX_COLUMNS:
        listed.append(f"and {len(named) - MAX_COLUMNS} more")
    return f" {title}: {'; '.join(listed)}." if listed else ""


def _in_words(function: MetaFeature) -> str:
    """Put a meta-feature in words, by its docstring."""
    if isinstance(function, partial):
        return _in_words(function.func)
    summary = (function.__doc__ or name_of(function)).strip().splitlines()[0]
    words = summary.split(": ", 1)[-1].rstrip(".")
    return words[:1].lower() + words[1:]


def _unusual_meta_features(table: pd.DataFrame, rehearsed: pd.DataFrame) -> pd.DataFrame:
    values = table.to_numpy()
    ranks = map(np.searchsorted, np.sort(rehearsed.to_numpy().T), values.T)
    above = np.column_stack(list(ranks)) / len(rehearsed)
    unusual = [
        (query, table.columns[j], values[i, j], above[i, j])
        for i, query in enumerate(table.index)
        for j in np.argsort(-above[i], kind="stable")
        if above[i, j] > UNUSUAL
    ]
    return pd.DataFrame(unusual, columns=["query", "meta_feature", "value", "above"])


def _neighbours(found: Findings, training_index: pd.Index) -> pd.DataFrame:
    near, k = found.near, found.near.distances.shape[1]
    neighbours = {
        "query": found.verdicts.index.to_flat_index().repeat(k),
        "row": training_index.to_flat_index().to_numpy()[found.neighbour_rows[:, :k].ravel()],
        "distance": near.distances.ravel(),
        "weight": near.weights.ravel(),
        "target": near.targets.ravel(),
        "prediction": near.fitted.ravel(),
    }
    return pd.DataFrame(neighbours)


def _similar(
    known: Layout, queries: pd.DataFrame, found: Findings, rows: pd.Series
) -> pd.DataFrame:
    """Put each query above its neighbours, with the targets and the predictions first."""
    near = found.near
    n, k = near.distances.shape
    labels = rows.to_numpy(dtype=object).reshape(n, k)
    index = pd.MultiIndex.from_arrays(
        [
            found.verdicts.index.to_flat_index().repeat(k + 1),
            np.c_[["this row"] * n, labels].ravel(),
        ],
        names=["query", "row"],
    )
    targets = np.c_[np.full(n, np.nan), near.targets].ravel()
    predictions = np.c_[found.verdicts["prediction"], near.fitted].ravel()
    table = pd.DataFrame({"target": targets, "prediction": predictions}, index)
    if known.rows is None:
        return table
    cells = np.empty((n, k + 1, queries.shape[1]), dtype=object)
    cells[:, 0] = queries.to_numpy(dtype=object)
    neighbours = known.rows.iloc[found.neighbour_rows[:, :k].ravel()]
    cells[:, 1:] = neighbours.to_numpy(dtype=object).reshape(n, k, -1)
    own = pd.DataFrame(cells.reshape(len(index), -1), index, known.rows.columns).infer_objects()
    return pd.concat([table, own], axis=1)

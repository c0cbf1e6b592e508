"""Say in words why a prediction got its level."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from textwrap import fill

import numpy as np
import pandas as pd

from ecm_lite.causes import find_causes
from ecm_lite.inputs.layout import Layout
from ecm_lite.judging import Findings, Judge
from ecm_lite.labels import TRUSTED
from ecm_lite.meta_features import MetaFeature, name_of, original_features, sources
from ecm_lite.method import Description, Method
from ecm_lite.wording import Columns, plain

UNUSUAL = 0.90  # the share of its rehearsed values that an unusual meta-feature is above
MAX_NAMED = 3  # the most that one list in a sentence names
MAX_TRIED = 10  # of a row's cells, the rarest ones
OFF_CENTRE = 0.5  # a cell in the middle half of its column is no reason for a warning
NEW = "it has a value that the training rows never showed, in a column that seldom gets new ones"
STOPS = {  # for a row with no prediction, and for each of the guard's views
    "unreadable": "it has a cell that is no ordinary number or date, so it has no prediction",
    "refused": "the regressor cannot take its values, so it has no prediction",
    "blank": "it has a blank, or lacks one, unlike the training rows",
    "sign": "it has a number with a sign that the training rows never showed",
    "value": NEW,
    "fraction": NEW,
    "constant": NEW,
    "pattern": "it has a combination of blanks that the training rows never showed",
    "column": "it has a value with too few values near it in the training rows",
    "relation": "some columns move together in the training rows, and this row breaks that",
    "prediction": "no prediction in rehearsal was near this one",
    "distance": "all its values together are far from those of the training rows",
    "weighted": "in the columns that the regressor uses, this row is far from the training rows",
}


@dataclass(repr=False)
class Explanation:
    """Why some predictions got their levels. Print it, or read its parts.

    Attributes
    ----------
    sentence : str
        The level and its causes, one line for each query.
    reasons : Series
        The reason alone, on the queries' index, to join to the table from `assess`.
    causes : DataFrame
        What drove each warning. `kind` is "guard" for a column of a row that the guard stopped,
        "column" for a column of another row, and "meta-feature" for an input of the assessor.
        They are causes of the warning, and need not be causes of the error.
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
    reasons: pd.Series = field(default_factory=pd.Series)

    def __repr__(self) -> str:
        parts = [fill(line, 88) for line in self.sentence.splitlines()]
        if len(self.similar):
            cells = self.similar.map(plain).rename(index=plain)
            cells.iloc[:, 0] = cells.iloc[:, 0].replace("blank", "unknown")  # a query's target
            table = cells.to_string(line_width=96, max_cols=12)
            parts.append(f"The nearest training rows:\n{table}")
        return "\n\n".join(parts)


def explain_rows(cells: pd.DataFrame, judge: Judge) -> Explanation:
    """Explain each query, by the cells and the meta-features that drove its level."""
    found, method = judge(cells), judge.method
    verdicts, views, near = found.verdicts, found.guard.view, found.described.near
    columns = Columns(cells, judge.layout)
    thresholds = method.thresholds_for(near)
    usual = method.meta_features[method.records.is_ordinary].median()

    # If usual meta-features would get the same level, the cause is a strict threshold.
    if_usual, _ = method.assessor.judge(pd.DataFrame([usual] * len(cells)), thresholds)
    is_stopped = views != ""
    is_asked = (verdicts["level"].cat.codes.to_numpy() > if_usual) & ~is_stopped
    cited = _cells_behind(columns, found, judge, is_asked | is_stopped)
    drivers = _meta_features_behind(found.described, method, usual, is_asked, cited)

    sentences, reasons, causes = [], [], []
    for i, (query, prediction, level, risk) in enumerate(verdicts.itertuples()):
        kind = "guard" if is_stopped[i] else "column"
        causes += [(query, kind, cells.columns[column]) for column in cited[i]]
        causes += [(query, "meta-feature", name_of(function)) for function, _ in drivers[i]]
        phrases = [
            columns.describe(i, each, not found.guard.at_fault[i, each]) for each in cited[i]
        ]
        targets = f"{plain(near.targets[i].min())} to {plain(near.targets[i].max())}"
        if is_stopped[i]:
            n = np.count_nonzero(found.guard.at_fault[i]) or len(phrases)
            reason = STOPS[views[i]] + _listed(". See", phrases[:n])
            reason += _listed(". Without that, the risk is still high for", phrases[n:])
        elif phrases or drivers[i]:
            reason = "; ".join(phrases + [phrase for _, phrase in drivers[i]])
        elif level == "Trusted" or is_asked[i]:
            reason = f"the most similar training rows have targets from {targets}"
        else:
            first, second = map(plain, thresholds[i], (3, 3))
            reason = f"its thresholds are {first} and {second}, and at those"
            reason += " even an ordinary row is warned"
        reasons.append(f"{reason}.")

        subject = "This row" if np.isnan(prediction) else f"The prediction {plain(prediction)}"
        sentence = f"{subject} is {level}: {reason}."
        if not is_stopped[i]:
            sentence += f" Its risk is {plain(risk, 2)}."
        if is_asked[i]:
            others = [
                columns.describe(i, each) for each in columns.unusual(i) if each not in cited[i]
            ]
            sentence += _listed(" Also unusual", others, end=".")
        sentences.append(sentence)

    neighbours = _neighbours(found, judge.layout.index)
    table = found.described.meta_features.set_axis(verdicts.index)
    return Explanation(
        "\n".join(sentences),
        _unusual_meta_features(table, method.meta_features),
        neighbours,
        pd.DataFrame(causes, columns=["query", "kind", "name"]),
        _similar(judge.layout, cells, found, neighbours["row"]),
        pd.Series(reasons, verdicts.index, name="reason"),
    )


def _cells_behind(
    columns: Columns, found: Findings, judge: Judge, is_asked: np.ndarray
) -> list[list[int]]:
    """Find the cells without which each row is Trusted, by predicting and assessing it again."""
    at_fault = found.guard.at_fault
    is_searched = is_asked & found.verdicts["risk"].notna().to_numpy() & bool(columns.ordinary)
    rank = columns.rarity.argsort(axis=1, kind="stable").argsort(axis=1)
    limit = np.where(found.guard.excess > 0, 1, OFF_CENTRE)[:, None]
    allowed = is_searched[:, None] & (rank < MAX_TRIED) & (columns.rarity < limit)

    def trial(rows: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        again = judge(columns.made_ordinary(rows, chosen))
        # The risk stops rising with the guard's excess, and would not show a step towards passing.
        size = again.verdicts["risk"].to_numpy() * (1 + again.guard.excess.clip(0))
        return (again.verdicts["level"] == "Trusted").to_numpy(), size

    causes, _ = find_causes(trial, allowed, at_fault & is_searched[:, None], MAX_NAMED)
    for i in np.flatnonzero(found.guard.excess > 0).tolist():
        rarest = columns.unusual(i)[:3] or [int(rank[i].argmin())]
        causes[i] = causes[i] or np.flatnonzero(at_fault[i]).tolist() or rarest
    return causes


def _meta_features_behind(
    described: Description,
    method: Method,
    usual: pd.Series,
    is_asked: np.ndarray,
    cited: list[list[int]],
) -> list[list[tuple[MetaFeature, str]]]:
    """Find the meta-features without which each row is Trusted, and put them in words.

    A forecast of the error only restates the risk, and the features are cited as cells.
    """
    table, thresholds = described.meta_features, method.thresholds_for(described.near)
    values, typical = table.to_numpy(), usual.to_numpy()
    source = sources(described.near, method.functions)
    functions = [each for each in method.functions if not hasattr(each, "forecasts_error")]
    functions = [each for each in functions if each is not original_features]
    inputs = np.array([[each is function for each in source] for function in functions], bool)
    inputs = inputs.reshape(len(functions), len(source))

    def trial(rows: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        changed = pd.DataFrame(
            np.where(chosen @ inputs, typical, values[rows]), columns=table.columns
        )
        levels, risk = method.assessor.judge(changed, thresholds[rows])
        return levels == TRUSTED, risk

    allowed = np.outer(is_asked, np.ones(len(functions), dtype=bool))
    causes, is_enough = find_causes(trial, allowed, np.zeros_like(allowed), MAX_NAMED)
    drivers = []
    for i, positions in enumerate(causes):
        if cited[i] and not is_enough[i]:
            positions = []
        sizes = [
            (functions[j], values[i, inputs[j]].mean(), typical[inputs[j]].mean())
            for j in positions
        ]
        drivers.append([(each[0], _phrase(*each)) for each in sizes])
    return drivers


def _phrase(function: MetaFeature, value: float, typical: float) -> str:
    if value > 1.1 * typical > 0:
        return f"{_in_words(function)} ({plain(value / typical, 2)} times the usual value)"
    return f"{_in_words(function)} ({plain(value, 3)}, usually about {plain(typical, 3)})"


def _listed(title: str, phrases: Sequence[str], end: str = "") -> str:
    more = [f"and {len(phrases) - MAX_NAMED} more"] * (len(phrases) > MAX_NAMED)
    return f"{title}: {'; '.join([*phrases[:MAX_NAMED], *more])}{end}" if phrases else ""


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
    near, k = found.described.near, found.described.near.distances.shape[1]
    neighbours = {
        "query": found.verdicts.index.to_flat_index().repeat(k),
        "row": training_index.to_flat_index().to_numpy()[found.described.neighbour_rows.ravel()],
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
    near = found.described.near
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
    neighbours = known.rows.iloc[found.described.neighbour_rows.ravel()]
    cells[:, 1:] = neighbours.to_numpy(dtype=object).reshape(n, k, -1)
    own = pd.DataFrame(cells.reshape(len(index), -1), index, known.rows.columns).infer_objects()
    return pd.concat([table, own], axis=1)

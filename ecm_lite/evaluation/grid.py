"""Run the grid of data sets, regressors, tasks and methods, and store its table."""

import json
import platform
from collections.abc import Sequence
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from tqdm.auto import tqdm

from ecm_lite.datasets import DATASETS, SHIPPED, load_dataset
from ecm_lite.evaluation.measures import score
from ecm_lite.evaluation.methods import METHODS, run_methods
from ecm_lite.evaluation.regressors import REGRESSORS, make_regressor
from ecm_lite.evaluation.tasks import TASKS, Split, task_splits
from ecm_lite.tables.writing import write_over

RESULTS = SHIPPED / "data" / "results" / "uci.csv"
KEY = ["dataset", "regressor", "task", "component", "fold", "method"]
MAX_ROWS = 2000  # only Power Plant has more
LIBRARIES = {"crepes", "mapie", "numpy", "pandas", "quantile-forest", "scikit-learn", "scipy"}


def prepared(dataset: str) -> tuple[np.ndarray, np.ndarray]:
    """Load a set without its exact repeats, and subsample it if it is large."""
    table = pd.concat(load_dataset(dataset), axis=1).drop_duplicates()
    if len(table) > MAX_ROWS:
        table = table.sample(MAX_ROWS, random_state=0)
    values = table.to_numpy(dtype=float)
    return values[:, :-1], values[:, -1]


def run_split(dataset: str, split: Split, wanted: dict[str, list[str]]) -> list[dict[str, Any]]:
    """Score the wanted methods of each regressor on one split."""
    X, y = prepared(dataset)
    training = X[split.train], y[split.train]
    rows = []
    for regressor, methods in wanted.items():
        assessed, large = run_methods(make_regressor(regressor), *training, X[split.test], methods)
        for method, table in assessed.items():
            key = dict(zip(KEY, (dataset, regressor, *split[:3], method), strict=True))
            rows.append(key | score(table, y[split.test], large))
    return rows


def run_grid(
    output: Path = RESULTS,
    datasets: Sequence[str] = DATASETS,
    regressors: Sequence[str] = REGRESSORS,
    tasks: Sequence[str] = TASKS,
    methods: Sequence[str] = METHODS,
    n_jobs: int | None = None,
) -> None:
    """Compute the rows that `output` lacks, saving after each split."""
    rows = pd.read_csv(output).to_dict("records") if output.exists() else []
    done = {tuple(row[name] for name in KEY) for row in rows}
    jobs = []
    for dataset in datasets:
        for split in task_splits(prepared(dataset)[0]):
            wanted = {
                regressor: [m for m in methods if (dataset, regressor, *split[:3], m) not in done]
                for regressor in regressors
            }
            wanted = {regressor: missing for regressor, missing in wanted.items() if missing}
            if wanted and split.task in tasks:
                jobs.append(delayed(run_split)(dataset, split, wanted))
    if not jobs:
        print(f"{output} already has these rows. Delete it, or pass --output, to compute afresh.")
        return
    _record_versions(output, resuming=bool(rows))
    finished = Parallel(n_jobs, return_as="generator_unordered")(jobs)
    for new_rows in tqdm(finished, total=len(jobs), unit="split"):
        rows += new_rows
        table = pd.DataFrame(rows).sort_values(KEY)
        write_over(output, table.to_csv(index=False, float_format="%.5g").encode())


def _record_versions(output: Path, resuming: bool) -> None:
    versions = {d.name.lower(): d.version for d in distributions() if d.name.lower() in LIBRARIES}
    record = {
        "versions": {"python": platform.python_version(), **dict(sorted(versions.items()))},
        "seeds": dict.fromkeys(["subsample", "tasks", "regressors", "methods"], 0),
        "max_rows": MAX_ROWS,
    }
    path = output.with_suffix(".json")
    if resuming and path.exists() and json.loads(path.read_text()) != record:
        raise ValueError(
            f"{output} was made with other versions (see {path.name}), so new rows would not be "
            "comparable. Pass --output to start another table."
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(record, indent=2) + "\n")

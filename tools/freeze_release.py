"""Store what a release makes, for tests/release to open with today's code.

Run it with that release's package, and today's locked libraries:
    PYTHONPATH=CHECKOUT uv run tools/freeze_release.py tests/release/COMMIT
"""

import gzip
import json
import pickle
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any

import nbformat
import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import manhattan_distances
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVR

from ecm_lite import EmpiricalConfidenceRegressor as ECM
from ecm_lite import ProjectionSplitter, RandomSplitter, recommended, save_table
from ecm_lite.course.checker import all_exercises
from ecm_lite.datasets import SHIPPED

LIBRARIES = ("numpy", "pandas", "scikit-learn", "scipy")


def stored_models() -> dict[str, tuple[ECM, Any]]:
    """Fit a small model of each kind, and pair it with ordinary, far and unseen queries."""
    random = np.random.default_rng(0)
    X = random.normal(size=(80, 3))
    y = 3 * X[:, 0] + X[:, 1] ** 2 + random.normal(size=80) * np.exp(X[:, 1] / 2)
    queries = np.vstack([X[:30] + 0.3, 2 * X[:10], 9 * X[:5]])

    def untidy(rows: np.ndarray, towns: list[str]) -> pd.DataFrame:
        table = pd.DataFrame(rows, columns=["a", "b", "c"]).rename(index="row {}".format)
        table.iloc[::7, 0] = np.nan
        return table.assign(town=np.resize(towns, len(rows)), floor=1.0)

    one_hot = OneHotEncoder(handle_unknown="ignore")
    encode = make_column_transformer((one_hot, ["town"]), remainder=SimpleImputer())
    splitters = [RandomSplitter((3,)), ProjectionSplitter()]
    models = {
        "default": ECM(RandomForestRegressor(3)),
        "svm": ECM(SVR(), assessor="svm", splitter=splitters),
        "own_distance": ECM(Ridge(), distance=manhattan_distances),
        "recommended": recommended(Ridge()),
    }
    text = ECM(make_pipeline(encode, Ridge())).fit(untidy(X, ["Aix", "Bath"]), y)
    new_towns = untidy(queries, ["Aix", "Bath", "Aix", "Oslo"])
    return {name: (ecm.fit(X, y), queries) for name, ecm in models.items()} | {
        "text": (text, new_towns)
    }


def answers(ecm: ECM, queries: Any) -> dict[str, Any]:
    """Ask a model all that it can say, in plain lists."""
    return {
        "assess": ecm.assess(queries).to_dict("list"),
        "retuned": ecm.retune(n_neighbors=8, cutoffs=(0.6, 0.9)).assess(queries).to_dict("list"),
        "meta_features": ecm.meta_features(queries[:3]).to_dict("list"),
        "neighbours": ecm.explain(queries[:3]).neighbours.to_dict("list"),
    }


def solved_lessons() -> dict[str, list[str]]:
    """Give each lesson's code cells, with the exercises solved."""

    def source(cell: Any) -> str:
        name = cell.metadata.get("exercise")
        return f"{all_exercises()[name].source}\ncheck({name})" if name else cell.source

    return {
        path.stem: [source(c) for c in nbformat.read(path, 4).cells if c.cell_type == "code"]
        for path in sorted((SHIPPED / "notebooks").glob("*.ipynb"))
    }


if __name__ == "__main__":
    folder, models = Path(sys.argv[1]), stored_models()
    for name, pair in models.items():
        (folder / f"{name}.pickle.gz").write_bytes(gzip.compress(pickle.dumps(pair), mtime=0))
    ecm, queries = models["text"]
    (folder / "saved.csv").unlink(missing_ok=True)
    save_table(queries.join(ecm.assess(queries)), folder / "saved.csv")
    records = {
        "answers": {name: answers(*pair) for name, pair in models.items()},
        "versions": {name: version(name) for name in LIBRARIES},
        "lessons": solved_lessons(),
    }
    for name, record in records.items():
        text = json.dumps(record, indent=None if name == "answers" else 1)
        (folder / f"{name}.json").write_text(text + "\n", encoding="utf-8")

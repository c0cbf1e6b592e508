"""Pickled models, their answers, and the tables saved from them."""

import gzip
import pickle
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics.pairwise import manhattan_distances
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from ecm_lite import EmpiricalConfidenceRegressor as ECM
from ecm_lite import ProjectionSplitter, RandomSplitter, read_sheet, recommended, save_table
from freezing.files import write_json

LIBRARIES = ("numpy", "pandas", "scikit-learn", "scipy")
RECORDS = ("errors", "row", "cut", "splitter")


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
    trained = RandomForestRegressor(3, random_state=0).fit(X + 0.1, y)
    models = {
        "default": ECM(RandomForestRegressor(3)),
        "svm": ECM(SVR(), assessor="svm", splitter=splitters),
        "own_distance": ECM(Ridge(), distance=manhattan_distances),
        "pipeline": ECM(make_pipeline(StandardScaler(), SVR()), distance="auto"),
        "recommended": recommended(Ridge()),
        "prefit": ECM(trained, prefit=True),
        "prefit_recommended": recommended(trained, prefit=True),
        "own_classifier": ECM(Ridge(), assessor=LogisticRegression(), splitter=splitters),
        "own_regressor": ECM(Ridge(), assessor=DecisionTreeRegressor(max_depth=3)),
    }
    text = ECM(make_pipeline(encode, Ridge())).fit(untidy(X, ["Aix", "Bath"]), y)
    new_towns = untidy(queries, ["Aix", "Bath", "Aix", "Oslo"])
    weighted = ECM(Ridge()).fit(X, y, sample_weight=np.arange(80) % 5)
    fitted = {name: (ecm.fit(X, y), queries) for name, ecm in models.items()}
    return fitted | {"text": (text, new_towns), "weighted": (weighted, queries)}


def answers(ecm: ECM, queries: Any) -> dict[str, Any]:
    """Ask a model all that it can say, in plain lists."""
    return {
        "assess": ecm.assess(queries).to_dict("list"),
        "meta_features": ecm.meta_features(queries[:3]).to_dict("list"),
        "neighbours": ecm.explain(queries[:3]).neighbours.to_dict("list"),
        "sentences": {"sentence": ecm.explain(queries).sentence.splitlines()[::4]},
        "unusual": ecm.explain(queries[-3:]).unusual.to_dict("list"),
        "limits": {"limit": [*ecm.thresholds_.tolist(), ecm.reach_]},
        "rehearsal": {name: getattr(ecm.rehearsal_, name)[::50].tolist() for name in RECORDS},
    }


def freeze(folder: Path) -> None:
    models = stored_models()
    for name, pair in models.items():
        (folder / f"{name}.pickle.gz").write_bytes(gzip.compress(pickle.dumps(pair), mtime=0))
    said = {name: answers(*pair) for name, pair in models.items()}
    write_json(folder / "answers.json", said, indent=None)
    write_json(folder / "versions.json", {name: version(name) for name in LIBRARIES})

    ecm, queries = models["text"]
    assessed = queries.join(ecm.assess(queries))
    # A spreadsheet would take the first for a formula, and round the second.
    awkward = assessed.assign(note="=1+1", serial=10**17 + 1)
    for name, table in {"saved.csv": assessed, "saved.xlsx": awkward}.items():
        (folder / name).unlink(missing_ok=True)
        save_table(table, folder / name)

    table = folder / "queries.csv"
    queries.to_csv(table, index=False)
    sheet = read_sheet(table)
    for name in ("with.csv", "with.xlsx"):
        (folder / name).unlink(missing_ok=True)
        sheet.save_with(ecm.assess(sheet.features_for(ecm)), folder / name)
    table.unlink()

"""What users stored with a release opens whole. tools/freeze_release.py made these files."""

import gzip
import json
import pickle
import subprocess
import sys
import tomllib
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from freeze_release import answers
from pandas.testing import assert_frame_equal
from sklearn.base import clone

from ecm_lite import RandomSplitter, read_table

FOLDER = Path(__file__).parent / "d8fbd9e"
ANSWERS = json.loads((FOLDER / "answers.json").read_text(encoding="utf-8"))
VERSIONS = json.loads((FOLDER / "versions.json").read_text(encoding="utf-8"))
same_libraries = pytest.mark.skipif(
    any(version(name) != saved for name, saved in VERSIONS.items()),
    reason="a pickle opens only under the library versions that saved it",
)


def test_the_pickles_were_saved_under_the_locked_libraries():
    """Otherwise the tests below would be skipped for ever."""
    lock = tomllib.loads((FOLDER.parents[2] / "uv.lock").read_text(encoding="utf-8"))
    assert set(VERSIONS.items()) <= {(each["name"], each["version"]) for each in lock["package"]}


@same_libraries
@pytest.mark.filterwarnings("ignore:Only .* rehearsed errors")
@pytest.mark.parametrize("name", ANSWERS)
def test_a_pickled_model_gives_the_same_answers_and_can_be_stored_and_fitted_again(name):
    ecm, queries = pickle.loads(gzip.decompress((FOLDER / f"{name}.pickle.gz").read_bytes()))
    for model in (ecm, pickle.loads(pickle.dumps(ecm))):
        for question, answer in answers(model, queries).items():
            expected = pd.DataFrame(ANSWERS[name][question])
            assert_frame_equal(pd.DataFrame(answer), expected, rtol=1e-7)
    y = ecm.predict(queries) + np.random.default_rng(0).normal(size=len(queries))
    ecm.set_params(splitter=RandomSplitter((3,)))
    fresh = clone(ecm).fit(queries, y)
    assert_frame_equal(ecm.fit(queries, y).assess(queries), fresh.assess(queries))


@same_libraries
def test_a_pickle_opens_with_nothing_imported_first():
    code = "import gzip, pickle, sys\nm, X = pickle.load(gzip.open(sys.argv[1]))\n"
    code += "print(len(m.assess(X)))"
    command = [sys.executable, "-c", code, FOLDER / "recommended.pickle.gz"]
    assert subprocess.check_output(command, text=True).strip() == "45"


def test_a_saved_table_reads_back_whole():
    X, risk = read_table(FOLDER / "saved.csv", "risk")
    assert list(X) == ["a", "b", "c", "town", "floor", "prediction", "level"]
    assert_frame_equal(
        X[["prediction", "level"]].join(risk), pd.DataFrame(ANSWERS["text"]["assess"])
    )

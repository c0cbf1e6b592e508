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
from freezing.models import answers
from pandas.testing import assert_frame_equal
from sklearn.base import clone

from ecm_lite import RandomSplitter, read_sheet, read_table

HERE = Path(__file__).parent
RELEASES = sorted(path.parent.name for path in HERE.glob("*/answers.json"))
LATER_RELEASES = [release for release in RELEASES if release != "d8fbd9e"]


def stored(release, name):
    return json.loads((HERE / release / f"{name}.json").read_text(encoding="utf-8"))


def prediction_and_level(sentences):
    parts = sentences.str.extract(r"The prediction (\S+) is (Trusted|Cautioned|Not trusted)")
    assert parts.notna().all(axis=None)
    return parts.replace(",", "", regex=True).astype({0: float})


def assert_same_answers(model, queries, release, name):
    then, said = stored(release, "answers")[name], answers(model, queries)
    # `retune` trains today's assessor, so its stored answers do not apply.
    for question in then.keys() - {"retuned"}:
        now = pd.DataFrame(said[question])
        expected = pd.DataFrame(then[question])[now.columns]
        if question == "sentences":  # the reasons that d23c9a5 gave were often not the causes
            now, expected = (prediction_and_level(each["sentence"]) for each in (now, expected))
        if question == "assess":  # the risk is now an expected error, and the guard's part differs
            assert now.pop("risk").ge(0).all()
            del expected["risk"]
        assert_frame_equal(now, expected, rtol=1e-7)


def need_the_same_libraries(release):
    if any(version(name) != saved for name, saved in stored(release, "versions").items()):
        pytest.skip("a pickle opens only under the library versions that saved it")


@pytest.mark.parametrize("release", sorted({"d23c9a5", *LATER_RELEASES}))
def test_no_part_of_a_release_is_missing(release):
    """The other tests look for these files, and would pass over one that is not there."""
    parts = {"answers.json", "handout.zip", "marked_class.zip"}
    assert parts <= {path.name for path in (HERE / release).iterdir()}


@pytest.mark.parametrize("release", RELEASES)
def test_the_pickles_were_saved_under_the_locked_libraries(release):
    """Otherwise the tests below would be skipped for ever."""
    lock = tomllib.loads((HERE.parents[1] / "uv.lock").read_text(encoding="utf-8"))
    locked = {(each["name"], each.get("version")) for each in lock["package"]}
    assert set(stored(release, "versions").items()) <= locked


@pytest.mark.parametrize(
    ("release", "name"), [(r, n) for r in RELEASES for n in stored(r, "answers")]
)
def test_a_pickled_model_gives_the_same_answers_and_can_be_stored_and_fitted_again(release, name):
    need_the_same_libraries(release)
    ecm, queries = pickle.loads(
        gzip.decompress((HERE / release / f"{name}.pickle.gz").read_bytes())
    )
    for model in (ecm, pickle.loads(pickle.dumps(ecm))):
        assert_same_answers(model, queries, release, name)
    assert ecm.retune(guard=True).assess(queries).equals(ecm.assess(queries))
    assert 0.4 < ecm.assess(queries[:30])["risk"].median() / ecm.rehearsal_.errors.mean() < 2.5
    strict = ecm.retune(n_neighbors=8, cutoffs=(0.6, 0.9))
    assert strict.thresholds_[0] < ecm.thresholds_[0]
    assert strict.assess(queries)["prediction"].equals(ecm.assess(queries)["prediction"])
    y = ecm.predict(queries) + np.random.default_rng(0).normal(size=len(queries))
    ecm.set_params(splitter=RandomSplitter((3,)))
    fresh = clone(ecm).fit(queries, y)
    assert_frame_equal(ecm.fit(queries, y).assess(queries), fresh.assess(queries))


@pytest.mark.parametrize(
    "path", sorted(HERE.glob("*/from_*.again.gz")), ids=lambda path: path.parts[-2] + path.stem
)
def test_so_does_one_that_a_later_release_opened_and_stored_again(path):
    release = path.name.removeprefix("from_").removesuffix(".again.gz")
    need_the_same_libraries(release)
    for name, pair in pickle.loads(gzip.decompress(path.read_bytes())).items():
        assert_same_answers(*pair, release, name)


@pytest.mark.parametrize("name", ["with.csv", "with.xlsx"])
def test_a_table_that_save_with_wrote_reads_back_whole(name):
    cells = read_sheet(HERE / "8b14f0e" / name).cells
    expected = stored("8b14f0e", "answers")["text"]["assess"]
    assert list(cells)[:5] == ["a", "b", "c", "town", "floor"]
    assert cells["ecm_level"].tolist() == expected["level"]
    for column in ("prediction", "risk"):
        assert cells[f"ecm_{column}"].astype(float).tolist() == pytest.approx(expected[column])


@pytest.mark.parametrize("release", RELEASES)
def test_a_pickle_opens_with_nothing_imported_first(release):
    need_the_same_libraries(release)
    code = "import gzip, pickle, sys\nm, X = pickle.load(gzip.open(sys.argv[1]))\n"
    code += "print(len(m.assess(X)))"
    command = [sys.executable, "-c", code, HERE / release / "recommended.pickle.gz"]
    assert subprocess.check_output(command, text=True).strip() == "45"


@pytest.mark.parametrize("release", RELEASES)
def test_a_saved_table_reads_back_whole(release):
    X, risk = read_table(HERE / release / "saved.csv", "risk")
    assert list(X) == ["a", "b", "c", "town", "floor", "prediction", "level"]
    assert_frame_equal(
        X[["prediction", "level"]].join(risk),
        pd.DataFrame(stored(release, "answers")["text"]["assess"]),
    )


@pytest.mark.parametrize("release", LATER_RELEASES)
def test_a_saved_workbook_reads_back_whole(release):
    X, risk = read_table(HERE / release / "saved.xlsx", "risk")
    expected = pd.read_csv(HERE / release / "saved.csv")
    table = X.drop(columns=["note", "serial"]).join(risk)
    assert_frame_equal(table, expected, check_dtype=False, rtol=1e-14)
    cells = read_sheet(HERE / release / "saved.xlsx").cells
    assert set(cells["note"]) == {"=1+1"}
    assert set(cells["serial"]) == {"100000000000000001"}

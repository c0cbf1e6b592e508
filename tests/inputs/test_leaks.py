import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

from ecm_lite import load_dataset
from ecm_lite.conformal import conformal_intervals
from ecm_lite.evaluation.measures import by_level
from ecm_lite.inputs.traps import table_traps

pytestmark = pytest.mark.filterwarnings("error")


def only_warning(action):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        action()
    [warning] = caught
    assert warning.filename == __file__
    return str(warning.message)


def test_repeated_rows_unless_grouped(make, data):
    X, y = (np.repeat(each[:60], 4, axis=0) for each in data)
    assert "75% of the rows repeat" in only_warning(lambda: make().fit(X, y))
    make().fit(X, y, groups=np.arange(240) // 4)


@pytest.mark.parametrize("ids", [[f"r{i}" for i in range(120)], range(1000, 1120)])
def test_an_id_even_if_the_regressor_drops_it(make, data, ids):
    X = pd.DataFrame(data[0], columns=["a", "b", "c"]).assign(ref=ids)
    ecm = make(make_pipeline(make_column_transformer(("passthrough", ["a", "b"])), Ridge()))
    assert "['ref'] look like ids" in only_warning(lambda: ecm.fit(X, data[1]))


@pytest.mark.parametrize(("code", "n_rows"), [(-999, 1), (9999, 2), (-200, 30)])
@pytest.mark.parametrize("column", [1, "y"])
def test_a_code_for_missing(data, code, n_rows, column):
    X, y = data
    (y if column == "y" else X[:, column])[:n_rows] = code
    [note] = table_traps(X, y, None, [])
    assert f"{column!r} is {code} in {n_rows} of" in note


def test_a_fit_that_is_thrown_away(make, plain):
    X, y = plain
    fitted = Ridge().fit(X, y)
    assert "already fitted" in only_warning(lambda: make(fitted).fit(X[:120], y[:120]))
    assert "already fitted" in only_warning(lambda: make(fitted).fit(X[:, :2], y))
    make(fitted).fit(X, y)  # nothing is lost


def test_targets_in_another_order(make, data):
    X, y = pd.DataFrame(data[0]), pd.Series(data[1])
    assessed = make().fit(X, y).assess(X)
    for action in (
        lambda: make().fit(X, y[::-1]),
        lambda: by_level(assessed, y[::-1]),
        lambda: conformal_intervals(assessed, y[::-1], assessed, by_level=False),
    ):
        assert "another order" in only_warning(action)


@pytest.mark.parametrize("name", ["airfoil", "concrete", "energy", "power_plant", "yacht"])
def test_clean_tables_are_quiet(name):
    X, y = load_dataset(name)
    assert table_traps(X, y.to_numpy(), None, []) == []


def test_rows_that_are_equal_by_chance_are_quiet():
    X = np.random.default_rng(0).integers(0, 4, (300, 3))
    assert table_traps(X, X.sum(axis=1), None, []) == []


def test_one_wild_target(make, data):
    X, y = data
    y[3] = 1e6
    assert "The target 1e+06 is over 100 times" in only_warning(lambda: make().fit(X, y))

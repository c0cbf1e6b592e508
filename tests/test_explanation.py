"""The reasons are true, and are in the user's own columns and numbers."""

import re

import numpy as np
import pandas as pd
import pytest
from reasons import becomes_trusted
from sklearn.model_selection import train_test_split

from ecm_lite import EmpiricalConfidenceRegressor, recommended
from ecm_lite.course.capstone import table_forest
from ecm_lite.wording import plain


@pytest.fixture(scope="module", params=[EmpiricalConfidenceRegressor, recommended])
def houses(request):
    random = np.random.default_rng(0)
    X = pd.DataFrame({"area": random.lognormal(4.5, 0.4, 700).round()})
    X["built"] = random.integers(1900, 2020, 700)
    X["garden"] = np.where(random.random(700) < 0.2, np.nan, random.uniform(0, 300, 700))
    X["kind"] = random.choice(["flat", "house", "villa"], 700, p=[0.6, 0.37, 0.03])
    y = 3000 * X["area"] * random.lognormal(0, np.where(X["kind"] == "villa", 0.5, 0.1))
    X, queries, y, _ = train_test_split(X, y, test_size=300, random_state=0)
    return request.param(table_forest()).fit(X, y), X, queries


def test_without_its_causes_a_warned_row_is_trusted(houses):
    found = becomes_trusted(*houses)
    assert len(found) > 30
    assert found["cleared"].mean() >= 0.8


def test_the_words_and_numbers_are_plain(houses):
    ecm, _, queries = houses
    why, levels = ecm.explain(queries), ecm.assess(queries)["level"]
    assert not re.search(r"\de[+-]\d|_\d|although|nan", why.sentence + repr(why))
    for line, level, reason in zip(why.sentence.split("\n"), levels, why.reasons, strict=True):
        assert f"is {level}: {reason}" in line
        assert "expect" not in reason
    assert why.reasons.index.equals(queries.index)
    assert set(why.causes["query"]) <= set(queries.index[levels != "Trusted"])
    assert why.reasons[levels != "Trusted"].str.contains("area|built|garden|kind").mean() > 0.8


def test_a_cell_has_digits_enough_to_differ_from_the_usual_ones(data):
    X = pd.DataFrame({"lat": 51.5 + data[0][:, 0] / 1000, "size": data[0][:, 1]})
    ecm = EmpiricalConfidenceRegressor(table_forest()).fit(X, data[1])
    reason = ecm.explain(X[:1].assign(lat=51.509)).reasons.item()
    assert len(set(re.findall(r"51\.\d+", reason))) == 3


def test_an_unusual_cell_is_named_with_its_usual_range(houses):
    ecm, X, queries = houses
    low, high = np.sort(X["area"])[[10, -11]]
    odd = queries[:3].assign(area=[900, high + 30, 90], kind=["flat", "villa", "two\nlines"])
    far, large, new = ecm.explain(odd).sentence.split("\n")
    assert f"area is 900 (usually {low:.0f} to {high:.0f})" in far
    assert f"area is {high + 30:.0f} (usually" in large
    assert f"kind is 'villa' (as in {plain(100 * (X['kind'] == 'villa').mean(), 2)}% " in large
    assert r"kind is 'two\nlines' (never seen)" in new


def test_the_neighbours_are_shown_in_the_users_columns(houses):
    ecm, X, queries = houses
    why = ecm.explain(queries[:2])
    for query in queries.index[:2]:
        rows = why.neighbours.loc[why.neighbours["query"] == query, "row"]
        expected = pd.concat([queries.loc[[query]], X.loc[rows]]).reset_index(drop=True)
        shown = why.similar.loc[query, list(X)].reset_index(drop=True)
        pd.testing.assert_frame_equal(shown, expected, check_dtype=False)


@pytest.mark.parametrize(
    ("value", "words"),
    [(-0.0, "0"), (9999.7, "10000"), (-1234567.8, "-1,234,568"), (True, "True"), (1e-17, "1e-17")],
)
def test_plain(value, words):
    assert plain(value) == words

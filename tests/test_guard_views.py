"""Each kind of strange query is stopped, and ordinary rows are not."""

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

from ecm_lite import EmpiricalConfidenceRegressor
from ecm_lite.evaluation import strange_rows as s
from ecm_lite.guard import MARGIN
from ecm_lite.newness import Gap

IDLE = {"normal": s.normal(100), "heavy": s.heavy_tailed(30), "sparse": s.sparse_counts(100, 0.02)}
NARROW = [name for name, (_, spoil) in s.KINDS.items() if spoil and "200" not in name]


def guard_alone(X, y):
    """Its assessor trusts every row, so any warning is the guard's."""
    regressor = make_pipeline(SimpleImputer(), Ridge())
    return EmpiricalConfidenceRegressor(regressor, assessor=DummyClassifier()).fit(X, y)


def stopped(ecm, queries):
    return (ecm.assess(queries)["level"] == "Not trusted").mean()


MISSED = pytest.mark.xfail(reason="the guard misses its aim here: see docs/results.md")


@pytest.mark.long
@pytest.mark.parametrize("kind", s.KINDS)
def test_strange_rows_are_stopped_and_ordinary_ones_are_not(kind, request):
    if "200" in kind:  # columns
        request.applymarker(MISSED)
    shares = []
    for seed in range(3):
        X, y, ordinary, strange = s.draw_kind(kind, seed)
        ecm = guard_alone(X, y)
        assert len(strange) == 0 or stopped(ecm, strange) > 0.95
        shares.append(stopped(ecm, ordinary))
    assert np.mean(shares) < 0.02


@pytest.mark.long
@pytest.mark.parametrize("idle", IDLE)
@pytest.mark.parametrize("kind", NARROW)
def test_idle_columns_let_nothing_through(kind, idle, request):
    if (kind, idle) == ("The centre of a ring", "sparse"):
        request.applymarker(MISSED)
    X, y, _, strange = s.draw_kind(kind, 0, IDLE[idle])
    assert stopped(guard_alone(X, y), strange) > 0.95


def test_the_sharp_end_of_a_skewed_column_allows_only_a_small_gap():
    incomes = np.random.default_rng(0).lognormal(10.5, 0.7, 500)
    below, above = Gap(incomes).of(np.array([-30_000, incomes.max() + 30_000]))
    assert above < 1 < MARGIN < below


def test_two_wild_values_do_not_hide_a_gap():
    clean, wild = np.arange(101.0), np.r_[np.arange(99.0), 170, 170]
    assert Gap(wild).of(np.array([170])) == pytest.approx(Gap(clean).of(np.array([170])), rel=0.05)


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("x2 = -x1, where training had x2 = x1", "this row breaks that. See: column 0 is"),
        ("Between two clusters", "near it in the training rows. See: column 0 is 10"),
        ("A blank that training saw once", "unlike the training rows. See: column 0 is blank"),
        ("The centre of a ring", "all its values together are far"),
    ],
)
def test_explain_names_the_view(kind, words):
    X, y, _, strange = s.draw_kind(kind, 0)
    assert words in guard_alone(X, y).explain(strange[:1]).sentence

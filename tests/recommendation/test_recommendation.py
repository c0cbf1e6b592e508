import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from sklearn.base import clone
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.tree import DecisionTreeRegressor

from ecm_lite import EmpiricalConfidenceRegressor, recommended
from ecm_lite.course.toys import cloud_data
from ecm_lite.meta_features import SIX


@pytest.fixture(scope="module")
def best():
    return recommended(DecisionTreeRegressor(max_depth=4)).fit(*cloud_data(n_rows=400))


def test_it_is_the_same_estimator_with_the_six_first(best):
    assert type(best) is EmpiricalConfidenceRegressor
    assert list(best.meta_features([[0, 0]]))[:6] == [each.__name__ for each in SIX]


def test_it_warns_on_about_a_fifth_and_its_risk_is_the_expected_error(best):
    X, y = cloud_data(seed=1, n_rows=2000)
    assessed = best.assess(X)
    assert 0.1 < (assessed["level"] != "Trusted").mean() < 0.3
    assert assessed["risk"].mean() == pytest.approx(abs(assessed["prediction"] - y).mean(), rel=0.3)
    assert assessed.sort_values("risk")["level"].is_monotonic_increasing


def test_far_queries_are_never_trusted_and_rank_last(best):
    far = best.assess([[30, 0], [0, -30], [1e9, 1e9]])
    assert set(far["level"]) == {"Not trusted"}
    assert far["risk"].min() > best.assess(cloud_data(1)[0])["risk"].max()


def test_explain_gives_reasons_in_words(best):
    X = cloud_data(1)[0]
    sentence = best.explain(X[[best.meta_features(X)["consensus_gap"].idxmax()]]).sentence
    assert "other models" in sentence
    assert "_" not in sentence


def test_retune_equals_a_fresh_fit(best):
    changes, X = {"cutoffs": (0.5, 0.9), "n_neighbors": 8}, cloud_data(1)[0]
    fresh = clone(best).set_params(**changes).fit(*cloud_data(n_rows=400))
    assert_frame_equal(best.retune(**changes).assess(X), fresh.assess(X))


def nearest_target(near):
    """The nearest neighbour's target."""
    return near.targets[:, 0]


@pytest.mark.parametrize("beside", [(), SIX])
def test_a_students_own_meta_feature(data, beside):
    functions = [*beside, nearest_target]
    ecm = EmpiricalConfidenceRegressor(LinearRegression(), meta_feature_functions=functions)
    table = ecm.fit(*data).meta_features(data[0])
    assert table.shape[1] == len(functions)
    np.testing.assert_array_equal(table["nearest_target"], data[1])


@pytest.mark.parametrize("wrong", [lambda near: 1.0, lambda near: near.prediction * np.nan])
def test_a_wrong_meta_feature_is_shown_the_right_form(data, wrong):
    with pytest.raises(ValueError, match="one finite number for each"):
        EmpiricalConfidenceRegressor(LinearRegression(), meta_feature_functions=[wrong]).fit(*data)


def test_a_meta_features_name_changes_nothing(best):
    def expected_error(near):
        return nearest_target(near)

    one, other = (best.retune(meta_feature_functions=[e]) for e in (nearest_target, expected_error))
    assert_frame_equal(one.assess([[0, 0], [30, 0]]), other.assess([[0, 0], [30, 0]]))


@pytest.mark.filterwarnings("error")
def test_a_seed_set_later_reaches_the_cuts_and_80_rows_need_no_warning(data):
    def rows(ecm):
        return ecm.set_params(challengers=[Ridge()]).fit(data[0][:80], data[1][:80]).rehearsal_.row

    late = rows(recommended(Ridge()).set_params(random_state=7))
    assert (
        late.tolist()
        == rows(recommended(Ridge(), 7)).tolist()
        != rows(recommended(Ridge())).tolist()
    )

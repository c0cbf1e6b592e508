import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import scale

from ecm_lite import ProjectionSplitter, RandomSplitter


@pytest.mark.parametrize(
    ("splitter", "n_cuts", "repeats"), [(RandomSplitter(), 18, 3), (ProjectionSplitter(), 10, 2)]
)
def test_they_are_cross_validators(data, splitter, n_cuts, repeats):
    assert splitter.get_n_splits() == splitter.get_n_splits(data[0]) == n_cuts
    assert len(cross_val_score(LinearRegression(), *data, cv=splitter)) == n_cuts
    held_out = np.concatenate([validation for _, validation in splitter.split(data[0])])
    assert set(np.bincount(held_out)) == {repeats}


@pytest.mark.parametrize("component", [1, 2, 3])
def test_buckets_follow_scikit_learns_components(data, component):
    order = PCA().fit_transform(scale(data[0]))[:, component - 1].argsort()
    ours = {frozenset(held) for _, held in ProjectionSplitter([component]).split(data[0])}
    assert ours == {frozenset(bucket) for bucket in np.split(order, 5)}


def test_components_are_capped_at_the_rank(data):
    x = data[0][:, :1]
    assert ProjectionSplitter().get_n_splits(np.hstack([x, 2 * x, 0 * x])) == 5
    assert ProjectionSplitter().get_n_splits(0 * x) == 0


@pytest.mark.parametrize(
    "make",
    [
        lambda: RandomSplitter(5),
        lambda: RandomSplitter((1,)),
        lambda: ProjectionSplitter((0, 1)),
        lambda: ProjectionSplitter(n_buckets=1),
    ],
)
def test_bad_settings_are_shown_the_right_form(make):
    with pytest.raises(ValueError, match=r"look like|such as"):
        make()

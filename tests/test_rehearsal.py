from functools import partial

import joblib
import pytest
from pandas.testing import assert_frame_equal
from sklearn.tree import ExtraTreeRegressor

from ecm_lite import RandomSplitter, recommended


@pytest.mark.slow
def test_a_local_cluster_gives_the_same_results(data):
    distributed = pytest.importorskip("distributed", reason="Dask is in the benchmark group")
    make = partial(recommended, splitter=RandomSplitter((3, 4)))
    X, y = data
    expected = make(ExtraTreeRegressor()).fit(X, y).assess(X + 0.1)
    cluster = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1"}
    with (
        distributed.Client(dashboard_address=None, **cluster) as client,
        joblib.parallel_config(backend="dask"),
        distributed.get_task_stream(client) as tasks,
    ):
        ecm = make(ExtraTreeRegressor(), n_jobs=-1).fit(X, y)
    assert tasks.data
    assert_frame_equal(ecm.assess(X + 0.1), expected)

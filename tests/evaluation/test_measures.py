import numpy as np
import pandas as pd
import pytest

from ecm_lite.evaluation.measures import risk_coverage, score, skill
from ecm_lite.evaluation.summaries import paired_difference, pooled_levels
from ecm_lite.labels import as_names


def test_tied_risks_share_their_error():
    assert risk_coverage([1, 3, 2], risk=[0, 0, 1]).tolist() == pytest.approx([5, 5, 14 / 3])


def test_skill_by_hand():
    # Squared errors 1, 4, 16: MSE 7. The oracle's curve is 1, 2.5, 7, and ours is 4, 2.5, 7.
    assert skill([1, 2, 4], risk=[2, 1, 3]) == pytest.approx((7 - 4.5) / (7 - 3.5))
    assert skill([1, 2, 4], risk=[3, 2, 1]) < 0
    assert np.isnan(skill([2, -2], risk=[0, 1]))


def test_score_and_pooling_leave_an_empty_level_empty():
    assessed = pd.DataFrame(
        {"prediction": [1, 1, 1, 3, 5], "level": as_names([0, 0, 0, 0, 2]), "risk": range(5)}
    )
    row = score(assessed, np.zeros(5), large=2)
    assert (row["mse_trusted"], row["mse_warned"], row["mse_at_80"]) == (3, 25, 3)
    assert (row["caught"], row["caught_at_80"], row["share_cautioned"]) == (0.5, 0.5, 0)
    assert np.isnan(row["mse_cautioned"])
    pooled = pooled_levels(pd.DataFrame([row, score(assessed[:1], [0], large=2)]))
    assert pooled.loc["Trusted"].tolist() == pytest.approx([5 / 6, 13 / 5])
    assert np.isnan(pooled.loc["Cautioned", "mse"])


def test_paired_interval_counts_each_data_set_once():
    rows = [
        {"dataset": name, "regressor": "svr", "task": "standard", "component": 0, "fold": fold}
        | {"method": method, "skill": fold + lead * (method == "a")}
        for lead, name in enumerate("xyz", 1)
        for fold in range(5)
        for method in "ab"
    ]
    margin = 4.303 / np.sqrt(3)
    expected = pytest.approx([2, 2 - margin, 2 + margin], abs=1e-3)
    assert paired_difference(pd.DataFrame(rows), "a", "b").tolist() == expected

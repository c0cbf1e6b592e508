import numpy as np
import pandas as pd
import pytest

from ecm_lite.conformal import conformal_intervals
from ecm_lite.labels import as_names


def assessed(codes, **columns):
    return pd.DataFrame({"prediction": 100.0, "level": as_names(codes)}).assign(**columns)


def test_each_level_has_its_own_width_and_a_thin_or_absent_one_is_unbounded():
    calibration, y = assessed([0] * 9 + [1] * 8), 100 + np.arange(1, 18)
    bounds = conformal_intervals(calibration, y, assessed([0, 1, 2]), 0.9, True)
    assert bounds.round(9).to_numpy().tolist() == [[91, 109], [-np.inf, np.inf], [-np.inf, np.inf]]
    with pytest.raises(ValueError, match=r"too few for 90% .* at least 9"):
        conformal_intervals(calibration[:8], y[:8], assessed([0]))
    plain = conformal_intervals(calibration, y, assessed([0, 2]), 0.9, by_level=False)
    assert plain["upper"].tolist() == pytest.approx([117, 117])


@pytest.mark.parametrize(("y", "confidence"), [([1], 90), ([1, 2], 0.9), ([np.nan], 0.9)])
def test_bad_arguments(y, confidence):
    with pytest.raises(ValueError, match="must"):
        conformal_intervals(assessed([0]), y, assessed([0]), confidence)


def test_the_width_follows_the_risk_and_stops_at_the_bounds():
    calibration, y = assessed([0] * 9, risk=2.0), 100 + np.arange(1, 10)
    queries = assessed([0, 0, 2, 2], risk=[1, 4, 40, np.inf]).set_axis([5, 5, 1, 0])
    found = conformal_intervals(calibration, y, queries, bounds=(0, None))
    assert found.index.equals(queries.index)
    assert found["lower"].tolist() == pytest.approx([95.5, 82, 0, 0])
    assert found["upper"].tolist() == pytest.approx([104.5, 118, 280, np.inf])
    plain = conformal_intervals(calibration, y, queries, by_risk=False)
    assert plain["upper"].tolist() == pytest.approx([109] * 4)
    assert conformal_intervals(calibration, y, queries[:0]).empty
    for bounds in [(None, 105), (200, 0), 0, (np.nan, None)]:
        with pytest.raises(ValueError, match="bounds must"):
            conformal_intervals(calibration, y, queries, bounds=bounds)
    with pytest.raises(ValueError, match="The table has no"):
        conformal_intervals(calibration, y, assessed([0]))


def test_rows_with_no_prediction():
    rows = assessed([0] * 9 + [2], prediction=[100] * 9 + [np.nan], risk=[1] * 9 + [np.nan])
    found = conformal_intervals(rows, 100 + np.arange(1, 11), rows[8:], bounds=(0, None))
    assert found.round(9).to_numpy().tolist() == [[91, 109], [0, np.inf]]


@pytest.mark.parametrize("by_level", [False, True])
@pytest.mark.parametrize("n", [5, 10, 25])
@pytest.mark.parametrize("case", ["distinct", "ties", "some zeros", "all zeros"])
def test_the_guarantee_holds_when_each_row_in_turn_is_the_query(case, n, by_level):
    """Exchangeable rows are equally likely to be the query, so this coverage is exact."""
    random = np.random.default_rng(n)
    risk, errors = random.lognormal(size=n), random.standard_cauchy(n)
    if case == "ties":
        risk, errors = np.full(n, 49.0), np.ones(n)  # 1 / 49 * 49 is less than 1
    if "zeros" in case:
        risk[:: 2 if case == "some zeros" else 1] = 0
    rows, inside = assessed(np.arange(n) % 3 // 2, prediction=0.0, risk=risk), []
    for i, y in enumerate(errors):
        found = conformal_intervals(rows.drop(i), np.delete(errors, i), rows[i:][:1], 0.8, by_level)
        inside.append(found["lower"].item() <= y <= found["upper"].item())
    groups = rows["level"].astype(str) if by_level else np.zeros(n)
    assert pd.Series(inside).groupby(groups).mean().min() >= 0.8
    if case in ("distinct", "all zeros") and not by_level:
        assert sum(inside) == np.ceil(0.8 * n)  # and no wider than the guarantee needs

import numpy as np
import pandas as pd
import pytest

from ecm_lite.conformal import conformal_intervals
from ecm_lite.labels import as_names


def assessed(codes):
    return pd.DataFrame({"prediction": 100.0, "level": as_names(codes)})


def test_each_level_has_its_own_width_and_a_thin_or_absent_one_is_unbounded():
    calibration, y = assessed([0] * 9 + [1] * 8), 100 + np.arange(1, 18)
    with pytest.warns(UserWarning, match="too few for 90% .* at least 9") as caught:
        bounds = conformal_intervals(calibration, y, assessed([0, 1, 2]), 0.9)
    assert bounds.to_numpy().tolist() == [[91, 109], [-np.inf, np.inf], [-np.inf, np.inf]]
    assert [str(each.message)[:14] for each in caught] == ["Cautioned: 8 c", "Not trusted: 0"]
    plain = conformal_intervals(calibration, y, assessed([0, 2]), 0.9, by_level=False)
    assert plain["upper"].tolist() == [117, 117]


@pytest.mark.parametrize(("y", "confidence"), [([1], 90), ([1, 2], 0.9), ([np.nan], 0.9)])
def test_bad_arguments(y, confidence):
    with pytest.raises(ValueError, match="must"):
        conformal_intervals(assessed([0]), y, assessed([0]), confidence)

"""Tell real differences between numbers from wild values, and from rounding."""

from typing import Any

import numpy as np

ENOUGH_ROWS = 3  # one or two rows may be mistakes
USUAL_SHARE = 0.95  # the values beyond this share may be wild
ROUNDING = 1e-14  # the relative error of a few sums in double precision


def usual_spread(values: np.ndarray) -> float:
    """Measure how far values stray from their median, leaving out the wildest 5%.

    It is 0 if fewer than three values differ from the median. Such a column counts as constant.
    """
    median = np.nanmedian(values)
    gaps = np.sort(np.abs(values - median))
    gaps = gaps[gaps > ROUNDING * abs(median)]  # so that a rare 0/1 flag has a spread
    if len(gaps) < ENOUGH_ROWS:
        return 0.0
    position = min(int(USUAL_SHARE * (len(gaps) - 1)), len(gaps) - ENOUGH_ROWS)
    return float(gaps[position])


def rounding_noise(y: np.ndarray, prediction_type: Any) -> float:
    """Estimate how large an error can be caused by floating-point rounding alone."""
    float_types = [np.result_type(each, "f4") for each in (y, prediction_type)]
    step = max(float(np.finfo(each).eps) for each in float_types)
    size = abs(float(np.median(y)))
    spread = usual_spread(y) if np.ptp(y) > 0 else size
    return step * size + max(step**0.75, 1e-9) * spread

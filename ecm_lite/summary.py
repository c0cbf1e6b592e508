"""Say in one sentence what a fitted ECM's levels and risk mean."""

from ecm_lite.method import Method
from ecm_lite.wording import plain


def summary_of(method: Method, has_guard: bool) -> str:
    """Define Trusted, Not trusted and the risk, with this model's own thresholds."""
    first, second = (_threshold(method, which) for which in (0, 1))
    guard = " or the row is unlike the training rows" if has_guard else ""
    mean_error = plain(method.records.errors[method.records.is_ordinary].mean(), 3)
    risk = f"the risk is the expected absolute error, which averages {mean_error} on ordinary rows"
    if method.assessor.learns_labels:
        return (
            f"This assessor promises no share: it aims to call an error of up to {first} Trusted, "
            f"and to say Not trusted if the error is above {second}{guard}; {risk}."
        )
    return (
        f"Trusted means that at least three in four such predictions err by no more than {first}; "
        f"Not trusted means that more than one in four err by more than {second}{guard}; {risk}."
    )


def _threshold(method: Method, which: int) -> str:
    value = method.thresholds[which]
    if not method.tolerance:
        return f"{plain(value, 3)} (the {plain(100 * method.cutoffs[which])}% cut-off)"
    if method.tolerance.is_relative:
        return f"{plain(100 * value)}% of the prediction"
    return plain(value)

"""Say what a fitted ECM's levels and risk mean, and what its fit did with the table."""

import numpy as np

from ecm_lite.inputs.encoding import as_pandas
from ecm_lite.inputs.table import Table
from ecm_lite.method import Method
from ecm_lite.splitters import is_forward
from ecm_lite.wording import plain

FEW_ROWS = 50


def notes_on(rows: Table, method: Method) -> list[str]:
    """List what the fit did about ids, codes for missing, copies, time and too few rows."""
    encoder, names, notes = rows.standardiser.encoder, as_pandas(rows.X).columns, []
    if encoder.ids:
        notes.append(
            f"The levels ignore {names[encoder.ids].tolist()}, which hold ids or free text."
        )
    for column, codes in encoder.missing.items():
        notes.append(f"The levels take {codes[0]:g} in {names.tolist()[column]!r} as a blank.")
    if n_twins := np.count_nonzero(rows.twin != np.arange(len(rows))):
        notes.append(f"{n_twins} rows repeat an earlier row, and were never cut apart from it.")
    records = method.records
    if is_forward(records.cuts[records.cut[0]], rows):
        notes.append(
            "The rows are in the order of time, so later rows were rehearsed from earlier."
        )
    if (n_rows := len(np.unique(records.row))) < FEW_ROWS:
        notes.append(f"Only {n_rows} rows were rehearsed, so these figures are rough.")
    return notes


def summary_of(method: Method, has_guard: bool) -> str:
    """Define Trusted, Not trusted and the risk, with this model's own thresholds."""
    first, second = (_threshold(method, which) for which in (0, 1))
    guard = " or the row is unlike the training rows" if has_guard else ""
    mean_error = plain(method.records.errors[method.records.is_ordinary].mean(), 3)
    risk = f"the risk is the expected absolute error, which averages {mean_error} on held-out rows"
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

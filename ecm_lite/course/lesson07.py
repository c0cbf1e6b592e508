"""Pictures for lesson 07: the assessor's training table."""

from typing import Any

import numpy as np

from ecm_lite.course.machinery import drawing as d


def plot_records(table: Any, labels: np.ndarray, unit: str = "units of y") -> None:
    """Show the rehearsed records on two of their meta-features."""
    figure, [ax] = d.new_figure(("M1, average distance (standard deviations)", f"M4 ({unit})"))
    d.level_points(ax, np.asarray(table)[:, 0], np.asarray(table)[:, 3], labels, 3.5)
    d.legend(figure, levels=True)
    d.show(figure, "Every rehearsed record by its M1 and M4, marked by label.")

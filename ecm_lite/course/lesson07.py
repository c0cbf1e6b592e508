"""Pictures for lesson 07: the assessor's training table."""

import numpy as np
import pandas as pd

from ecm_lite.course.machinery import drawing as d


def plot_records(table: pd.DataFrame, labels: np.ndarray) -> None:
    """Show the rehearsed records on two of their meta-features."""
    figure, [ax] = d.new_figure(("M1, average distance (standard deviations)", "M4 (units of y)"))
    d.level_points(ax, table["average_distance"], table["average_training_error"], labels, 3.5)
    d.legend(figure, levels=True)
    d.show(figure, "Every rehearsed record by its M1 and M4, marked by label.")

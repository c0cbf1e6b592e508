"""Pictures for lesson 00."""

from typing import Any

import numpy as np

from ecm_lite.course.machinery.drawing import GREY, INK, new_figure, show


def plot_errors(errors: Any, unit: str) -> None:
    """Show how unevenly the errors are spread around their mean."""
    figure, [ax] = new_figure((f"Absolute error ({unit})", "Held-out rows"), height=2.5)
    ax.hist(errors, bins=40, color=GREY)
    mean, worst = np.mean(errors), np.max(errors)
    ax.axvline(mean, color=INK)
    ax.text(mean, 0.9, f"  mean: {mean:.1f} {unit}", transform=ax.get_xaxis_transform())
    arrow = {"arrowstyle": "->"}
    ax.annotate(f"worst: {worst:.1f} {unit}", (worst, 2), (worst, 25), ha="right", arrowprops=arrow)
    show(figure, "Histogram of the held-out errors, with the mean and the worst marked.")

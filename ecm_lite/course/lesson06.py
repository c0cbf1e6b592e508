"""Pictures for lesson 06: what each cut rehearses."""

import numpy as np

from ecm_lite import EmpiricalConfidenceRegressor
from ecm_lite.course.machinery import controls
from ecm_lite.course.machinery import drawing as d
from ecm_lite.course.machinery.explorer import Explorer
from ecm_lite.course.maps import MAP
from ecm_lite.meta_features import average_distance

KEY = (d.dot("base", d.GREY), d.dot("validation", d.PURPLE, "s"))
# Where each family of cuts lies among the default 28.
FAMILIES = {
    "Random, h = 3": range(3),
    "Random, h = 5": range(3, 8),
    "Random, h = 10": range(8, 18),
    "Projection, 1st component": range(18, 23),
    "Projection, 2nd component": range(23, 28),
}


def plot_cuts(X: np.ndarray, validation_rows: dict[str, np.ndarray]) -> None:
    """Show some cuts side by side."""
    figure, axes = d.new_figure(*[MAP] * len(validation_rows), height=2.9, sharey=True)
    for ax, (name, rows) in zip(axes, validation_rows.items(), strict=True):
        d.points(ax, *X.T)
        d.points(ax, X[rows, 0], X[rows, 1], d.PURPLE, "s")
        ax.set_title(name)
        ax.label_outer()
    d.legend(figure, *KEY)
    d.show(figure, "Maps of the training rows, with each cut's validation rows marked.")


def explore_cuts(ecm: EmpiricalConfidenceRegressor, X: np.ndarray) -> Explorer:
    """Step through the default cuts of a fitted ECM, beside their M1 and their errors."""
    records = ecm.rehearsal_
    m1 = average_distance(records.near.nearest(ecm.n_neighbors))
    figure, (left, right) = d.new_figure(MAP, ("M1 (standard deviations)", "Error (units of y)"))
    d.points(left, *X.T)
    random = records.splitter == 0
    d.points(right, m1[random], records.errors[random], d.GREEN, markersize=2.5)
    right.set(xlim=(0, 1.05 * m1.max()), ylim=(0, 1.05 * records.errors.max()))
    left.vlines([0.5, 1.5], *left.get_ylim(), color=d.INK, linestyle="--", linewidth=1)
    right.axhline(ecm.thresholds_[0], color=d.INK, linestyle=":")
    lines = d.line("noisy band", d.INK, "--"), d.line("first threshold", d.INK, ":")
    d.legend(figure, *KEY, d.dot("all random cuts", d.GREEN), *lines)

    def draw(family: str, bucket: int) -> str:
        chosen = records.cut == FAMILIES[family][bucket - 1]
        rows = records.row[chosen]
        d.points(left, X[rows, 0], X[rows, 1], d.PURPLE, "s", markersize=5)
        d.points(right, m1[chosen], records.errors[chosen], d.PURPLE, "s", markersize=5)
        return "\n".join(
            f"{name} largest M1 {m1[rows].max():.2f}, "
            f"{np.mean(records.errors[rows] > ecm.thresholds_[0]):.0%} of the errors are large"
            for name, rows in [("This cut:       ", chosen), ("All random cuts:", random)]
        )

    family = controls.menu("Splitter", list(FAMILIES), "Random, h = 5")
    bucket = controls.slider("Bucket held out", 1, 1, 5)
    # Registered first, so that the bucket is in range before the picture is redrawn.
    family.observe(lambda change: setattr(bucket, "max", len(FAMILIES[change.new])), "value")
    alt = "One cut on a map, beside its validation rows' errors against their M1."
    return Explorer(figure, draw, {"family": family, "bucket": bucket}, alt)

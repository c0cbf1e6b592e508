"""Pictures for lesson 06: what each cut rehearses."""

from typing import Any

import numpy as np

from ecm_lite import EmpiricalConfidenceRegressor, ProjectionSplitter, RandomSplitter
from ecm_lite.course.machinery import controls
from ecm_lite.course.machinery import drawing as d
from ecm_lite.course.machinery.explorer import Explorer
from ecm_lite.course.maps import MAP
from ecm_lite.meta_features import average_distance

KEY = (d.dot("base", d.GREY), d.dot("validation", d.PURPLE, "s"))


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


def _ordinal(number: int) -> str:
    if number % 100 in (11, 12, 13):
        return f"{number}th"
    ending = {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"


def _family_names(splitter: Any, X: np.ndarray) -> list[str]:
    """Name each family of cuts that a splitter makes, in order."""
    if isinstance(splitter, RandomSplitter):
        return [f"Random, h = {h}" for h in splitter.folds]
    if isinstance(splitter, ProjectionSplitter):
        # A component that the data does not have makes no cuts.
        used = [each for each in splitter.components if ProjectionSplitter([each]).get_n_splits(X)]
        return [f"Projection, {_ordinal(each)} component" for each in used]
    return [type(splitter).__name__]


def _rounds(cut_of_record: np.ndarray, n_rows: int) -> list[list[int]]:
    """Divide a splitter's cuts into rounds. One round holds out every row once."""
    cuts, sizes = np.unique(cut_of_record, return_counts=True)
    held_out_before = np.cumsum(sizes) - sizes
    round_of_cut = held_out_before // n_rows
    return [cuts[round_of_cut == each].tolist() for each in np.unique(round_of_cut)]


def families_of(ecm: EmpiricalConfidenceRegressor, X: np.ndarray) -> dict[str, list[int]]:
    """Give the numbers of the cuts that a fitted ECM rehearsed, for each h and each component."""
    # A splitter that made no cuts has no records.
    splitters = [each for each in ecm.method_.splitters if _family_names(each, X)]
    records, families = ecm.rehearsal_, {}
    for number, splitter in zip(np.unique(records.splitter), splitters, strict=True):
        cut_of_record = records.cut[records.splitter == number]
        if isinstance(splitter, RandomSplitter | ProjectionSplitter):
            rounds = _rounds(cut_of_record, len(X))
        else:
            rounds = [np.unique(cut_of_record).tolist()]
        for name, cuts in zip(_family_names(splitter, X), rounds, strict=True):
            while name in families:
                name += ", again"
            families[name] = cuts
    return families


def explore_cuts(ecm: EmpiricalConfidenceRegressor, X: np.ndarray) -> Explorer:
    """Step through the cuts of a fitted ECM, beside their M1 and their errors."""
    records, families = ecm.rehearsal_, families_of(ecm, X)
    threshold = ecm.thresholds_[0]
    m1 = average_distance(records.near.nearest(ecm.n_neighbors))
    figure, (left, right) = d.new_figure(
        MAP, ("M1 (standard deviations)", "Error (units of the target)")
    )
    d.points(left, *X.T)
    random_families = [cuts for name, cuts in families.items() if name.startswith("Random, ")]
    random = np.isin(records.cut, [cut for cuts in random_families for cut in cuts])
    d.points(right, m1[random], records.errors[random], d.GREEN, markersize=2.5)
    right.set(xlim=(0, 1.05 * m1.max()), ylim=(0, 1.05 * records.errors.max()))
    left.vlines([0.5, 1.5], *left.get_ylim(), color=d.INK, linestyle="--", linewidth=1)
    right.axhline(threshold, color=d.INK, linestyle=":")
    lines = d.line("noisy strip", d.INK, "--"), d.line("first threshold", d.INK, ":")
    d.legend(figure, *KEY, d.dot("all random cuts", d.GREEN), *lines)

    def draw(family: str, bucket: int) -> str:
        chosen = records.cut == families[family][bucket - 1]
        rows = records.row[chosen]
        d.points(left, X[rows, 0], X[rows, 1], d.PURPLE, "s", markersize=5)
        d.points(right, m1[chosen], records.errors[chosen], d.PURPLE, "s", markersize=5)
        return "\n".join(
            f"{name} largest M1 {m1[rows].max():.2f}, "
            f"{np.mean(records.errors[rows] > threshold):.0%} of the errors are large"
            for name, rows in [("This cut:       ", chosen), ("All random cuts:", random)]
            if rows.any()
        )

    start = "Random, h = 5" if "Random, h = 5" in families else None
    family = controls.menu("Splitter", list(families), start)
    bucket = controls.slider("Bucket held out", 1, 1, len(families[family.value]))
    # Registered first, so that the bucket is in range before the picture is redrawn.
    family.observe(lambda change: setattr(bucket, "max", len(families[change.new])), "value")
    alt = "One cut on a map, beside its validation rows' errors against their M1."
    return Explorer(figure, draw, {"family": family, "bucket": bucket}, alt, remember=True)

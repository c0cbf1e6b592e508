"""The one diagram of the whole method."""

from collections.abc import Collection
from itertools import pairwise

import numpy as np
from matplotlib.patches import Rectangle

from ecm_lite.course.machinery import drawing as d

WIDTH, HEIGHT, LIT = 1.62, 0.82, "#F3E6FA"
# Each box's title and words.
BOXES = {
    "rows": ("Training rows", "targets known"),
    "cut": ("1 Cut", "hide some rows,\nmany times"),
    "rehearse": ("2 Rehearse", "predict them, and\nrecord the errors"),
    "label": ("3 Label", "rank the errors:\n80 / 15 / 5"),
    "train": ("4 Train", "an assessor learns\nto forecast errors"),
    "describe": ("Meta-features", "six numbers from\nthe neighbours"),
    "query": ("A new row", "target unknown"),
    "predict": ("Predict", "the regressor,\nfitted on all rows"),
    "assess": ("5 Assess", "ask the assessor,\nthen our guard"),
    "level": ("A level", "Trusted, Cautioned\nor Not trusted"),
    "test": ("Test", "were warned rows\nreally worse?"),
}
# Each box's column, and its row from the bottom.
PLACES = {
    "rows": (0, 2),
    "cut": (1, 2),
    "rehearse": (2, 2),
    "label": (3, 2),
    "train": (4, 2),
    "describe": (2, 1),
    "query": (0, 0),
    "predict": (1, 0),
    "assess": (2, 0),
    "level": (3, 0),
    "test": (4, 0),
}
PATHS = (
    ("rows", "cut", "rehearse", "label", "train", "assess"),
    ("query", "predict", "assess", "level", "test"),
    ("describe", "rehearse"),
    ("describe", "assess"),
)


def plot_pipeline(*lit: str) -> None:
    """Draw the method, with the named boxes lit."""
    here = " and ".join(BOXES[name][0].lstrip("12345 ") for name in lit)
    draw_pipeline(lit, {}, f"This lesson: {here}." if lit else "")


def draw_pipeline(lit: Collection[str], words: dict[str, str], caption: str) -> None:
    """Draw the method. `words` replace the usual words of some boxes."""
    centres = {name: (1.9 * column, 1.1 * row) for name, (column, row) in PLACES.items()}
    right, top = np.max(list(centres.values()), axis=0)
    figure, [ax] = d.new_figure(("", ""), height=0.93 * (top + 0.92))
    ax.set(xlim=(-0.85, right + 0.85), ylim=(-0.46, top + 0.46))
    ax.set_axis_off()
    for name, (x, y) in centres.items():
        fill, edge, width = (LIT, d.PURPLE, 3) if name in lit else ("white", d.GREY, 1)
        corner = (x - WIDTH / 2, y - HEIGHT / 2)
        ax.add_patch(Rectangle(corner, WIDTH, HEIGHT, facecolor=fill, edgecolor=edge, lw=width))
        ax.text(x, y + 0.23, BOXES[name][0], ha="center", va="center", weight="bold", size=10.5)
        ax.text(x, y - 0.12, words.get(name, BOXES[name][1]), ha="center", va="center", size=9)
    arrow = {"arrowstyle": "-|>", "color": d.INK, "shrinkA": 0, "shrinkB": 0}
    for path in PATHS:
        for start, end in pairwise(path):
            (x0, y0), (x1, y1) = centres[start], centres[end]
            dx, dy = np.sign(x1 - x0) * WIDTH / 2, np.sign(y1 - y0) * HEIGHT / 2
            ax.annotate("", (x1 - dx, y1 - dy), (x0 + dx, y0 + dy), arrowprops=arrow)
    alt = "The method: steps 1 to 4 fit the ECM, and step 5 uses it."
    d.show(figure, f"{alt} {caption}".strip())

"""What only the notebooks need: toy data, pictures, explorers and exercise checks."""

from typing import TYPE_CHECKING

from ecm_lite._lazy import on_first_use
from ecm_lite.course.outdated import advise_after_errors

if TYPE_CHECKING:
    from ecm_lite.course.exercises.checker import check
    from ecm_lite.course.exercises.exercise import exercise
    from ecm_lite.course.exercises.export import write_my_ecm
    from ecm_lite.course.exercises.pieces import yours_or_ours
    from ecm_lite.course.exercises.progress import show_progress
    from ecm_lite.course.machinery.source import show_source
    from ecm_lite.course.pipeline import plot_pipeline
    from ecm_lite.course.sandbox.widget import Sandbox

__all__ = [
    "Sandbox",
    "check",
    "exercise",
    "plot_pipeline",
    "show_progress",
    "show_source",
    "write_my_ecm",
    "yours_or_ours",
]
__getattr__, __dir__ = on_first_use(
    __name__,
    Sandbox="sandbox.widget",
    check="exercises.checker",
    exercise="exercises.exercise",
    plot_pipeline="pipeline",
    show_progress="exercises.progress",
    show_source="machinery.source",
    write_my_ecm="exercises.export",
    yours_or_ours="exercises.pieces",
)
advise_after_errors()

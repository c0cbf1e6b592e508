"""What only the notebooks need: toy data, pictures, explorers and exercise checks."""

from typing import TYPE_CHECKING

from ecm_lite._lazy import on_first_use

if TYPE_CHECKING:
    from ecm_lite.course.exercises.checker import check

__all__ = ["check"]
__getattr__, __dir__ = on_first_use(__name__, check="exercises.checker")

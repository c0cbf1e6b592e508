"""What only the notebooks need: toy data, pictures, explorers and exercise checks."""

from ecm_lite.course.checker import check

__all__ = ["check"]

"""A released import path. The code is in `ecm_lite.splitters`."""

from ecm_lite.splitters import ProjectionSplitter, RandomSplitter  # noqa: F401

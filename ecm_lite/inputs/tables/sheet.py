"""A released import path. The code is in `ecm_lite.tables.sheet`."""

from ecm_lite.tables.sheet import Sheet  # noqa: F401

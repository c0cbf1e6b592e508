"""A released import path. The code is in `ecm_lite.tables.writing`."""

from ecm_lite.tables.writing import save_table  # noqa: F401

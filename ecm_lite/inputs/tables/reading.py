"""A released import path. The code is in `ecm_lite.tables.reading`."""

from ecm_lite.tables.reading import read_sheet, read_table  # noqa: F401

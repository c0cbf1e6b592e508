"""A released import path. The code is in `ecm_lite.tables`."""

"""A released import path. The code is in `ecm_lite.challengers`."""

from ecm_lite.challengers import Challengers  # noqa: F401

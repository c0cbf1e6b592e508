"""A released import path. The code is in `ecm_lite._compat.pickles`."""

from ecm_lite._compat.pickles import AsArray  # noqa: F401

"""A released import path. The code is in `ecm_lite.course.machinery.explorer`."""

from ecm_lite.course.machinery.explorer import *  # noqa: F403

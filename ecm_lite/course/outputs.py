"""A released import path. The code is in `ecm_lite.course.machinery.outputs`."""

from ecm_lite.course.machinery.outputs import *  # noqa: F403

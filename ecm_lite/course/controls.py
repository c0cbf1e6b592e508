"""A released import path. The code is in `ecm_lite.course.machinery.controls`."""

from ecm_lite.course.machinery.controls import *  # noqa: F403

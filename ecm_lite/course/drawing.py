"""A released import path. The code is in `ecm_lite.course.machinery.drawing`."""

from ecm_lite.course.machinery.drawing import *  # noqa: F403

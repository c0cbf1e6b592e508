"""A released import path. The code is in `ecm_lite.course.handout.launcher`."""

from ecm_lite.course.handout.launcher import *  # noqa: F403

"""A released import path. The code is in `ecm_lite.course.handout.saving`."""

from ecm_lite.course.handout.saving import *  # noqa: F403

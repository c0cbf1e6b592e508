"""A released import path. The code is in `ecm_lite.course.exercises.checker`."""

from ecm_lite.course.exercises.checker import *  # noqa: F403
from ecm_lite.course.exercises.exercise import *  # noqa: F403

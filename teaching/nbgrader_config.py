"""Settings for nbgrader and for mark.py. See docs/marking.md."""

import os
import sys
from pathlib import Path

SEED = 1  # change this, and release again, for new data and new answers in all four assignments

here = str(Path(__file__).resolve().parent)
sys.path.insert(0, here)  # nbgrader imports marking_steps, and validation imports hidden_checks
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [here, os.environ.get("PYTHONPATH")]))

c = get_config()  # type: ignore[name-defined]  # noqa: F821
c.CourseDirectory.root = here
c.CourseDirectory.course_id = "ecm-lite"
c.Execute.timeout = 30  # seconds of the processor's time, for each cell
c.SetSeed.seed = SEED
c.GenerateAssignment.preprocessors.prepend(["marking_steps.SetSeed"])
c.GenerateAssignment.preprocessors.append("marking_steps.DropModelPictures")

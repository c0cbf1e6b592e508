"""Imports point one way: the course, the evaluation and the edge, to the stages."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import ecm_lite

STAGES = {"splitters", "distances", "neighbours", "meta_features", "rehearsal", "labels"}
STAGES |= {"assessor", "rows", "seeding"}  # the last two serve the stages


@pytest.mark.parametrize("stage", sorted(STAGES))
def test_a_stage_imports_only_stages(stage):
    source = Path(ecm_lite.__file__).with_name(f"{stage}.py").read_text(encoding="utf-8")
    imported = re.findall(r"^\s*(?:from|import) ecm_lite\.?(\w*)", source, re.M)
    assert set(imported) <= STAGES


def test_the_method_loads_no_drawing_library():
    code = "import sys; from ecm_lite import *; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert loaded & {"sklearn", "matplotlib", "ipywidgets"} == {"sklearn"}

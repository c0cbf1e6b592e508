import json
import re
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup
from playback.markup import publish
from playback.recording import record

from ecm_lite.course.machinery import controls
from ecm_lite.course.machinery.drawing import new_figure
from ecm_lite.course.machinery.explorer import Explorer

ROOT = Path(__file__).parents[2]
NOTEBOOKS = sorted([*ROOT.glob("notebooks/*.ipynb"), *ROOT.glob("teaching/decks/*.ipynb")])
MARKUP = '</script><b title="$x$">&'


def explorer(**given):
    figure, _ = new_figure(("x", "y"), height=1)
    return Explorer(figure, lambda **values: " ".join(map(str, values.values())), given, MARKUP)


def texts(recording):
    return [text for _, text in recording.frames.values()]


def test_the_start_is_always_offered_and_the_handles_never_cross():
    recording = record(explorer(c=controls.cutoffs_slider()), {"c": [[50, 90], [80]]})
    assert texts(recording) == ["(50, 80)", "(50, 95)", "(80, 80)", "(80, 95)", "(90, 95)"]


def test_a_control_that_the_grid_leaves_out_offers_every_value():
    menu = controls.menu("Guard", [("On", True), ("Off", False)])
    recording = record(explorer(m=menu, s=controls.slider("s", 0.2, 0.1, 0.3, 0.1)), {})
    assert texts(recording) == [f"{m} {s}" for m in (True, False) for s in (0.1, 0.2, 0.3)]


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ({"K": [2]}, "no control .* Choose from"),
        ({"k": [2, 21]}, "never reaches .*21"),
        ({"k": [2], "m": ["c"]}, "no option .* Choose from"),
    ],
)
def test_a_wrong_grid_is_explained(grid, message):
    with pytest.raises(ValueError, match=message):
        record(explorer(k=controls.k_slider(), m=controls.menu("m", "ab")), grid)


def test_text_stays_text_and_equal_pictures_share_a_file(tmp_path):
    recording = record(explorer(m=controls.menu(MARKUP, [MARKUP, "b"])), {})
    page = BeautifulSoup(publish(recording, tmp_path, "."), "html.parser")
    assert page.img["alt"] == page.select_one("select")["aria-label"] == MARKUP
    assert page.option.text == page.find(role="status").text == MARKUP
    assert [text for *_, text in json.loads(page.script.text)["frames"]] == [MARKUP, "b"]
    assert list(tmp_path.iterdir()) == [tmp_path / page.img["src"]]


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_every_explorer_names_its_grid(path):
    cells = [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"]
    named = ["grid" in cell.metadata for cell in cells]
    assert any(named)
    assert named == [bool(re.search(r"\bexplore_\w+\(", cell.source)) for cell in cells]

import json
import re
import warnings
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup
from matplotlib.text import Text
from playback import phone
from playback.markup import Gallery, publish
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
    return [frame.text for frame in recording.frames.values()]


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
    page = BeautifulSoup(publish(recording, Gallery(tmp_path, ".")), "html.parser")
    assert page.img["alt"] == page.select_one("select")["aria-label"] == MARKUP
    assert page.option.text == page.find(role="status").text == MARKUP
    assert [text for *_, text in json.loads(page.script.text)["frames"]] == [MARKUP, "b"]
    assert list(tmp_path.iterdir()) == [tmp_path / page.img["src"]]


def test_the_cutoffs_are_named_for_what_they_do_and_count_their_frames(tmp_path):
    recording = record(explorer(c=controls.cutoffs_slider()), {"c": [[50, 90], [99]]})
    page = BeautifulSoup(publish(recording, Gallery(tmp_path, ".")), "html.parser")
    assert [[s[key] for key in ("aria-label", "min", "max", "value")] for s in page("input")] == [
        ["Trusted up to (%)", "0", "2", "1"],
        ["Cautioned up to (%)", "0", "1", "0"],
    ]


def test_a_warning_under_a_slider_gives_its_fact_and_no_advice():
    def draw(n):
        warnings.warn("Only 2.5 rows. Bring more rows.", stacklevel=1)
        return "Drawn."

    figure, _ = new_figure(("x", "y"))
    shown = Explorer(figure, draw, {"n": controls.slider("n", 1, 0, 2)}, "")
    assert shown.text == "Drawn.\nNote: Only 2.5 rows."


def test_a_phone_gets_stacked_panels_with_their_shared_labels_and_no_small_text():
    figure, (left, right) = new_figure(("x", "shared"), ("x", ""), sharey=True)
    right.text(0.5, 0.5, "tiny", fontsize=5)
    phone.stack(figure)
    figure.canvas.draw()
    assert right.get_position().y1 < left.get_position().y0
    assert right.get_ylabel() == "shared"
    assert right.get_yticklabels()
    smallest = min(text.get_fontsize() for text in figure.findobj(Text))
    assert smallest / 72 * 358 / figure.get_figwidth() >= 11


def test_each_setting_is_drawn_once_and_has_its_own_picture_for_phones():
    figure, [ax] = new_figure(("x", "y"))
    calls = []

    def draw(n):
        calls.append(n)
        ax.axvline(n / 3)
        return ""

    shown = Explorer(figure, draw, {"n": controls.slider("n", 1, 0, 2)}, "")
    calls.clear()
    frames = record(shown, {}, for_phones=True).frames.values()
    assert calls == [0, 1, 2]
    assert len({frame.narrow.content for frame in frames}) == 3
    assert {frame.narrow.size[0] for frame in frames} == {phone.INCHES * phone.DPI}


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_every_explorer_names_its_grid(path):
    cells = [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"]
    named = ["grid" in cell.metadata for cell in cells]
    assert any(named)
    assert named == [bool(re.search(r"\b(explore_\w+|Explorer)\(", c.source)) for c in cells]
    assert ["drawings" in c.metadata for c in cells] == ["Sandbox(" in c.source for c in cells]

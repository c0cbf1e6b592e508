"""Lessons in a real JupyterLab, opened by `ecm-lite start`. Run it with: pytest -m browser"""

import json
import os
import re
import secrets
import subprocess
import time
from contextlib import suppress

import nbformat
import pandas as pd
import pytest

from ecm_lite import LEVELS
from ecm_lite.course.lesson01 import LIMITS

pytestmark = pytest.mark.browser
LESSON = "01_proof_of_concept.ipynb"


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.2)
    return found


@pytest.fixture
def server(tmp_path):
    folder, token, log = tmp_path / "mes leçons", secrets.token_hex(), tmp_path / "log"
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        f"--IdentityProvider.token={token}",
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    environment = os.environ | {"JUPYTER_CONFIG_DIR": str(tmp_path / "config")}
    with log.open("w") as file:
        process = subprocess.Popen(
            ["ecm-lite", "start", folder, "--", *options], env=environment, stderr=file
        )
    try:
        address = wait_for(lambda: re.search(r"http://127\.0\.0\.1:\d+", log.read_text()))[0]
        yield folder, address, token
    finally:
        process.terminate()  # which stops the kernels too
        # Jupyter Server never exits if a request's worker thread outlives its event loop.
        with suppress(subprocess.TimeoutExpired):
            process.wait(30)
        process.kill()
        process.wait()


class Lab:
    """One browser page on the hand-out."""

    def __init__(self, page, folder, address):
        self.page, self.folder, self.address = page, folder, address

    def command(self, name):
        self.page.evaluate("name => jupyterapp.commands.execute(name).then(() => null)", name)

    def open(self, lesson):
        self.lesson = self.folder / lesson
        self.page.goto(f"{self.address}/lab/workspaces/{secrets.token_hex(4)}/tree/{lesson}")
        self.page.get_by_text("| Idle").wait_for()

    def run(self, name, cells):
        notebook = nbformat.read(self.folder / LESSON, as_version=4)
        notebook.cells = cells
        nbformat.write(notebook, self.folder / name)
        self.open(name)
        self.command("notebook:run-all-cells")

    def output_of(self, code):
        cells = json.loads(self.lesson.read_text(encoding="utf-8"))["cells"]
        [index] = [i for i, cell in enumerate(cells) if code in "".join(cell["source"])]
        self.page.evaluate("i => jupyterapp.shell.currentWidget.content.scrollToItem(i)", index)
        return self.page.locator(f'.jp-Cell[data-windowed-list-index="{index}"] .jp-OutputArea')


@pytest.fixture
def lab(server, chromium):
    from playwright.sync_api import expect

    folder, address, token = server
    expect.set_options(timeout=120_000)
    with chromium.new_page(viewport={"width": 1366, "height": 768}) as page:
        page.set_default_timeout(120_000)
        page.goto(f"{address}/?token={token}")
        expect(page.get_by_role("heading", name="00 · Start here")).to_be_visible()
        yield Lab(page, folder, address)


def test_sliders_change_the_picture_and_a_saved_lesson_reopens_with_pictures(lab):
    from playwright.sync_api import expect

    lab.open(LESSON)
    lab.command("notebook:run-all-cells")
    cell = lab.output_of("explore_settings")
    picture, text = cell.get_by_alt_text("marked by level"), cell.locator("pre")
    expect(cell.get_by_role("slider").first).to_be_visible()
    assert (
        cell.bounding_box()["height"]
        < lab.page.locator(".jp-Notebook").last.bounding_box()["height"]
    )

    def counts():
        return re.findall(r"(\d+) (?:Trusted|Cautioned|Not trusted)", text.inner_text())

    for handle, key in [(0, "End"), (1, "Home")]:  # k to 20, then the lower cut-off to 50
        source, before = picture.get_attribute("src"), counts()
        cell.get_by_role("slider").nth(handle).press(key)
        expect(picture).not_to_have_attribute("src", source)
        wait_for(lambda before=before: counts() != before)

    stored = lab.lesson.stat().st_mtime_ns
    lab.command("docmanager:save")
    assert lab.lesson.stat().st_mtime_ns != stored
    assert "widget-view" not in lab.lesson.read_text(encoding="utf-8")
    lab.page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
    lab.open(LESSON)
    expect(lab.output_of("explore_settings").locator(".jp-RenderedImage img")).to_be_visible()


def test_the_glossary_and_the_credits_open_rendered(lab):
    from playwright.sync_api import expect

    lab.page.get_by_role("link", name="glossary").click()
    expect(lab.page.get_by_role("heading", name="Glossary")).to_be_visible()
    lab.page.locator(".jp-DirListing-item", has_text="data-credits.md").dblclick()
    expect(lab.page.get_by_role("link", name="UCI Machine Learning Repository")).to_be_visible()


DRAGGED = """
import time
from pathlib import Path

from ecm_lite.course.machinery.controls import slider
from ecm_lite.course.machinery.drawing import new_figure
from ecm_lite.course.machinery.explorer import Explorer

figure, [ax] = new_figure(("x", "y"), height=1.5)
drawn = []

def draw(n):
    drawn.append(n)
    Path("drawing").touch()
    while Path("hold").exists():  # the test decides when a drawing ends
        time.sleep(0.01)
    if n == 0:
        raise ValueError("Zero is refused.")
    ax.plot([0, 1], [0, n / 100], color="black")
    return f"Drawn: {drawn}"

explorer = Explorer(figure, draw, {"n": slider("n", 1, 0, 100)}, "A line.", remember=True)
# What 100 must look like.
explorer.move_to(n=100)
Path("last.html").write_text(explorer.image.value)
drawn.clear()
explorer.forget()
explorer.move_to(n=1)
explorer
"""


def test_a_drag_draws_only_its_latest_value_and_a_failure_is_shown(lab):
    from playwright.sync_api import expect

    lab.run("drag.ipynb", [nbformat.v4.new_code_cell(DRAGGED)])
    cell, mouse = lab.output_of("explorer.forget"), lab.page.mouse
    text, readout = cell.locator("pre").first, cell.locator(".widget-readout")
    handle = cell.locator(".noUi-handle, .ui-slider-handle")  # ipywidgets 8, and 7
    expect(text).to_have_text("Drawn: [1]")
    hold, drawing = lab.folder / "hold", lab.folder / "drawing"

    handle.hover()
    box = handle.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    drawing.unlink()
    hold.touch()
    mouse.down()
    mouse.move(x + 10, y)
    wait_for(drawing.exists)
    first, passed = int(readout.inner_text()), set()
    for step in range(2, 31):
        mouse.move(x + 10 * step, y)
        passed.add(readout.inner_text())
    mouse.up()
    expect(readout).to_have_text("100")
    assert len(passed) > 10
    hold.unlink()

    expect(text).to_contain_text("100]")
    assert text.inner_text() == f"Drawn: [1, {first}, 100]"
    picture = cell.get_by_alt_text("A line.").get_attribute("src")
    assert f'src="{picture}"' in (lab.folder / "last.html").read_text()

    handle.press("Home")
    expect(text).to_contain_text("the picture is out of date. Zero is refused.")
    handle.press("ArrowRight")  # a failure does not block the next move, here a revisit
    expect(text).to_have_text("Drawn: [1]")


def test_the_whole_job_from_upload_to_a_file_that_agrees_with_the_screen(lab, data, tmp_path):
    from playwright.sync_api import expect

    X, y = data
    table = pd.DataFrame(
        {"id": [f"{i:04}" for i in range(120)], "a": X[:, 0], "b": X[:, 1], "y": y}
    )
    table.loc[110:, "y"], table.loc[119, "a"] = None, 50
    table.to_csv(tmp_path / "mine.csv", index=False)
    notebook = nbformat.read(lab.folder / "13_your_own_data.ipynb", as_version=4)
    code_cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    lab.run("job.ipynb", [cell for cell in code_cells if "Workbench" in cell.source])
    bench = lab.output_of("Workbench()")

    with lab.page.expect_file_chooser() as chooser:
        bench.get_by_role("button", name="Upload").click()
    chooser.value.set_files(tmp_path / "mine.csv")
    expect(bench).to_contain_text("mine.csv: 110 rows have a target. It is missing in 10 rows")
    bench.get_by_label("Leave out").select_option("id")
    expect(bench).not_to_contain_text("'id' differs in most rows")
    bench.get_by_role("button", name="Fit and check").click()
    expect(bench).to_contain_text("too few values near it in the training rows")
    bench.get_by_label("Set the thresholds").select_option("From costs")
    expect(bench).to_contain_text("Cost per row")
    bench.get_by_role("button", name="Save the table").click()
    expect(bench).to_contain_text("Saved every line of mine.csv as mine_assessed.csv")

    saved = pd.read_csv(lab.folder / "mine_assessed.csv", dtype=str)
    assert saved[list(table)].equals(pd.read_csv(tmp_path / "mine.csv", dtype=str))
    for role, opening in [("held out", "Held-out rows"), ("new", "New rows in mine.csv")]:
        levels = saved.loc[saved["ecm_role"] == role, "ecm_level"].tolist()
        counts = ", ".join(f"{levels.count(level)} {level}" for level in LEVELS)
        assert f"{opening}: {counts}." in bench.inner_text()
    for row in saved[110:].itertuples():
        expect(
            bench.get_by_role("row").filter(has=lab.page.get_by_text(row.id, exact=True))
        ).to_contain_text(row.ecm_level)


DRAWN = """
from pathlib import Path

from ecm_lite.course import Sandbox

sandbox = Sandbox(regressor="Linear")
sandbox.pointer.observe(lambda _: Path("rows").write_text(str(sandbox.data[1].tolist())), "done")
sandbox
"""


def test_real_drags_and_keys_edit_the_sandbox(lab):
    from playwright.sync_api import expect

    lab.run("draw.ipynb", [nbformat.v4.new_code_cell(DRAWN)])
    cell, mouse, keys = lab.output_of("Sandbox("), lab.page.mouse, lab.page.keyboard
    text, area = cell.locator("pre").first, cell.get_by_role("application")
    expect(text).to_contain_text("60 rows")

    def press(name):
        cell.get_by_role("button", name=name).click()

    def pixel(load, sag):
        box, (left, right), (low, high) = area.bounding_box(), LIMITS["xlim"], LIMITS["ylim"]
        return (
            box["x"] + box["width"] * (load - left) / (right - left),
            box["y"] + box["height"] * (high - sag) / (high - low),
        )

    def drag(start, end):
        mouse.move(*pixel(*start))
        mouse.down()
        mouse.move(*pixel(*end), steps=12)
        mouse.up()

    def sags_become(expected):
        wait_for(lambda: (lab.folder / "rows").exists())
        approximately = pytest.approx(expected, abs=0.3)
        wait_for(lambda: json.loads((lab.folder / "rows").read_text() or "null") == approximately)

    drag((5, 10), (12.9, 10))
    expect(cell.locator(".widget-readout").last).to_have_text("12.90")
    expect(text).to_contain_text("is Not trusted")

    # The layer must lie on the picture, or rows would land beside the pointer.
    picture = cell.get_by_alt_text("Training rows").bounding_box()
    assert cell.locator(".ecm-layer").bounding_box() == pytest.approx(picture, abs=1.5)

    press("Clear")
    expect(text).to_contain_text("Too few rows")
    press("Add rows")
    for place in [(1, 5), (3, 10), (5, 15)]:
        mouse.click(*pixel(*place))
    sags_become([5, 10, 15])
    press("Move a row")
    drag((3, 10), (3, 20))
    sags_become([5, 20, 15])
    press("Erase rows")
    drag((0, 5), (2, 5))
    sags_become([20, 15])
    press("Undo")
    sags_become([5, 20, 15])

    cell.get_by_role("button", name="Add rows").press("Enter")
    for key in ["ArrowUp", "m", "ArrowUp", "Shift+Enter"]:  # two are shortcuts of JupyterLab
        keys.press(key)
    sags_become([5, 20, 15, sum(LIMITS["ylim"]) / 2 + 1])
    keys.press("Control+z")
    sags_become([5, 20, 15])
    drag((0, 1), (10, 21))
    expect(text).to_contain_text("Thresholds")


def test_a_click_on_a_picture_moves_the_query(lab):
    from playwright.sync_api import expect

    code = (
        "import numpy as np\n"
        "from ecm_lite.course import lesson03\n"
        "X = np.random.default_rng(0).uniform([30, 0], [130, 3], size=(80, 2))\n"
        "lesson03.explore_neighbours(X, 12 * X[:, 0])"
    )
    lab.run("click.ipynb", [nbformat.v4.new_code_cell(code)])
    cell = lab.output_of("explore_neighbours")
    readouts = cell.locator(".widget-readout")
    expect(readouts.filter(has_text="80")).to_have_count(1)
    cell.locator(".ecm-panel").first.click(position={"x": 1, "y": 1})
    expect(readouts.filter(has_text="30")).to_have_count(1)
    expect(readouts.filter(has_text="3.0")).to_have_count(1)

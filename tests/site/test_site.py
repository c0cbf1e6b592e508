"""The built site in Chromium, on a laptop and on a phone. Run it with: pytest -m browser"""

import json
import subprocess
import sys
from base64 import b64decode
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from pathlib import Path
from threading import Thread

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell
from PIL import Image

pytestmark = pytest.mark.browser
ROOT = Path(__file__).parents[2]
LESSONS = sorted((ROOT / "notebooks").glob("*.ipynb"))
FRONT = "docs/index.html"
PAGES = [f"notebooks/{path.stem}.html" for path in LESSONS]
OTHERS = [
    "README.html",
    "data/README.html",
    *(f"docs/{p.stem}.html" for p in ROOT.glob("docs/*.md")),
]
LAPTOP = {"viewport": {"width": 1366, "height": 768}}
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
# What sticks out of the screen, other than inside a box that scrolls.
STICKING_OUT = """() => [...document.querySelectorAll("article *")].filter((each) => {
    for (let box = each.parentElement; box.tagName !== "ARTICLE"; box = box.parentElement)
        if (["auto", "scroll"].includes(getComputedStyle(box).overflowX)) return false;
    return each.getBoundingClientRect().right > 391;
}).map((each) => each.outerHTML.slice(0, 80))"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("host") / "course"  # GitHub Pages serves it under a path too
    command = [sys.executable, "-m", "sphinx", "-W", "-q", "-c", "docs", ".", folder]
    subprocess.run(command, cwd=ROOT, check=True)
    return folder


@pytest.fixture(scope="module")
def address(site):
    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=site.parent)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/course/"
        server.shutdown()


@pytest.fixture
def visit(chromium, address):
    """Open pages with an empty cache. Any outside request, missing file or error fails the test."""
    faults, contexts = [], []

    def ours_only(route):
        if route.request.url.startswith(address):
            route.continue_()
        else:
            faults.append(f"asked for {route.request.url}")
            route.abort()

    def visit(name, device=LAPTOP):
        contexts.append(chromium.new_context(**device))
        contexts[-1].route("**/*", ours_only)
        page = contexts[-1].new_page()
        page.fetched = []
        page.on("response", lambda response: page.fetched.append(response))
        page.on("response", lambda response: response.ok or faults.append(response.url))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.goto(address + name)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


def shown(explorer):
    explorer.and_(explorer.page.locator(":not([aria-busy])")).wait_for()
    picture = explorer.locator("img")
    picture.evaluate("picture => picture.decode()")
    return picture.get_attribute("src"), explorer.get_by_role("status").text_content()


def choose(explorer, label, name):
    control = explorer.get_by_label(label, exact=True)
    if control.get_attribute("type") != "range":
        control.select_option(label=name)
        return
    for key in ["Home", *["ArrowRight"] * int(control.get_attribute("max"))]:
        control.press(key)
        if control.get_attribute("aria-valuetext") == name:
            return
    raise AssertionError(f"{label} does not offer {name}")


@pytest.mark.parametrize("name", [FRONT, *PAGES])
def test_a_page_loads_little_and_each_control_works_by_keyboard(visit, name):
    page = visit(name)
    assert sum(int(each.headers["content-length"]) for each in page.fetched) < 2_000_000
    assert page.locator("article img:not([alt]), article img[alt='']").count() == 0
    explorers = page.locator(".explorer").all()
    assert explorers
    for explorer in explorers:
        for control in explorer.locator("input, select").all():
            assert control.get_attribute("aria-label")
            seen, start = {shown(explorer)}, control.input_value()
            for key in ("End", "Home"):
                control.press(key)
                seen.add(shown(explorer))
            assert len(seen) > 1, control.get_attribute("aria-label")
            # Put it back, for at an extreme setting the next control may have nothing to change.
            if control.get_attribute("max"):
                control.fill(start)
            else:
                control.select_option(start)


def live(lesson, settings):
    """Run a lesson in a kernel as far as its first explorer, and set the controls one by one."""
    notebook = nbformat.read(lesson, as_version=4)
    end = next(i for i, cell in enumerate(notebook.cells) if "grid" in cell.metadata)
    probe = f"""import base64, json
explorer = _
for name, value in {settings!r}.items():
    explorer.controls[name].value = value
print(json.dumps([base64.b64encode(explorer.image.png).decode(), explorer.text]))"""
    notebook.cells = [*notebook.cells[: end + 1], new_code_cell(probe)]
    # In a thread, because Playwright has this one's event loop.
    kernel = Thread(target=NotebookClient(notebook, coalesce_streams=True).execute)
    kernel.start()
    kernel.join()
    png, text = json.loads(notebook.cells[-1].outputs[-1].text)
    return Image.open(BytesIO(b64decode(png))), text


@pytest.mark.parametrize(
    ("number", "moves", "settings"),
    [
        (
            "01",
            {"Neighbours, k": "10", "Cut-offs (%), right": "90", "Cut-offs (%), left": "65"},
            {"k": 10, "cutoffs": (65, 90)},
        ),
        (  # the left handle pushes the right one along
            "02",
            {"Cut-offs (%), right": "80", "Cut-offs (%), left": "89"},
            {"cutoffs": (89, 89)},
        ),
        (  # a menu shortens a slider
            "06",
            {"Bucket held out": "5", "Splitter": "Random, h = 3"},
            {"bucket": 5, "family": "Random, h = 3"},
        ),
    ],
)
def test_a_frame_and_its_text_are_what_the_live_explorer_gives(
    visit, site, number, moves, settings
):
    [lesson] = ROOT.glob(f"notebooks/{number}_*.ipynb")
    explorer = visit(f"notebooks/{lesson.stem}.html").locator(".explorer").first
    start = shown(explorer)
    for label, name in moves.items():
        choose(explorer, label, name)
    (source, text), (picture, live_text) = shown(explorer), live(lesson, settings)
    assert (source, text) != start
    assert text == live_text
    assert Image.open(site / "notebooks" / source).tobytes() == picture.tobytes()


def test_a_slider_offers_only_the_buckets_that_its_splitter_has(visit):
    explorer = visit("notebooks/06_splitters.html").locator(".explorer")
    for buckets in ("10", "3"):
        choose(explorer, "Splitter", f"Random, h = {buckets}")
        explorer.get_by_role("slider").press("End")
        assert explorer.get_by_role("slider").get_attribute("aria-valuetext") == buckets


def test_a_frame_that_does_not_arrive_is_reported_and_asked_for_again(visit):
    page = visit(FRONT)
    explorer = page.locator(".explorer")
    page.route("**/*.webp", lambda route: route.abort())
    choose(explorer, "Neighbours, k", "20")
    assert "did not load" in shown(explorer)[1]
    page.unroute("**/*.webp")
    choose(explorer, "Neighbours, k", "20")
    assert "Trusted" in shown(explorer)[1]


@pytest.mark.parametrize("device", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_the_front_page_opens_on_the_sliders(visit, device):
    page = visit("", device)
    page.wait_for_url(f"**/{FRONT}")
    box = page.locator(".explorer").bounding_box()
    assert box["y"] + box["height"] < device["viewport"]["height"]


def test_on_a_phone_a_touch_moves_a_slider_and_opens_the_menu(visit):
    page = visit(FRONT, PHONE)
    explorer = page.locator(".explorer")
    before = shown(explorer)
    explorer.get_by_role("slider").first.tap(position={"x": 4, "y": 20})
    assert shown(explorer) != before
    page.locator(".nav-overlay-icon").tap()
    page.locator(".sidebar-tree").get_by_role("link", name="02").tap()
    page.wait_for_url("**/02_three_labels.html")


@pytest.mark.parametrize("name", [*PAGES, *sorted(OTHERS)])
def test_on_a_phone_nothing_runs_off_the_screen(visit, name):
    page = visit(name, PHONE)
    page.evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)")
    assert page.evaluate(STICKING_OUT) == []
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_formulas_need_no_script(visit):
    page = visit("notebooks/04_do_the_neighbours_agree.html", {"java_script_enabled": False})
    assert page.locator("math mfrac").first.is_visible()
    assert "\\" not in "".join(page.locator("math").all_text_contents())


def test_the_whole_site_is_small(site):
    assert sum(path.stat().st_size for path in site.rglob("*")) < 150_000_000

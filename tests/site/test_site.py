"""The built site in Chromium, on a laptop and on a phone. Run it with: pytest -m browser

Recording every frame takes minutes. So only a test marked `long` gets the whole site. The others
get a site that has every page, but the frames of only a sample of the lessons and decks.
"""

import json
import os
import re
import subprocess
import sys
from base64 import b64decode
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from pathlib import Path
from threading import Thread
from zipfile import ZipFile

import nbformat
import numpy as np
import pytest
from bs4 import BeautifulSoup
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell
from PIL import Image
from playback import phone

pytestmark = pytest.mark.browser
ROOT = Path(__file__).parents[2]
LESSONS = sorted((ROOT / "notebooks").glob("*.ipynb"))
REPOSITORY = "https://example.org/course"
FRONT = "docs/index.html"
SAMPLE = ("01_", "02_", "06_", "1_")
PAGES = [
    pytest.param(
        f"notebooks/{path.stem}.html",
        marks=[] if path.name.startswith(SAMPLE) else pytest.mark.long,
    )
    for path in LESSONS
]
OTHERS = [
    "README.html",
    "data/README.html",
    "benchmarks/README.html",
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
def build(tmp_path_factory):
    @cache
    def build(*options):
        folder = tmp_path_factory.mktemp("host") / "course"  # GitHub Pages also adds a path
        command = [sys.executable, "-m", "sphinx", "-W", "-q", *options, "-c", "docs", ".", folder]
        environment = os.environ | {"ECM_REPOSITORY": REPOSITORY}
        return folder, subprocess.run(command, cwd=ROOT, env=environment).returncode

    return build


@pytest.fixture
def site(request, build):
    is_whole = request.node.get_closest_marker("long")
    folder, status = build() if is_whole else build(f"-Drecorded={','.join(SAMPLE)}")
    assert status == 0, "the site did not build"
    return folder


@pytest.fixture(params=["sample", pytest.param("whole", marks=pytest.mark.long)])
def both_sites():
    """Run a test on the sample, and again on the whole site."""


@pytest.fixture
def address(site):
    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=site.parent)) as server:
        Thread(target=partial(server.serve_forever, poll_interval=0.02), daemon=True).start()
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
            {"Neighbours, k": "10", "Cautioned up to (%)": "90", "Trusted up to (%)": "75"},
            {"k": 10, "cutoffs": (75, 90)},
        ),
        (  # the first cut-off pushes the second one along
            "02",
            {"Cautioned up to (%)": "80", "Trusted up to (%)": "89"},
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
    assert page.locator("article").get_by_role("link", name="lesson 00").bounding_box()["y"] < 300
    assert "Jupyter course" in page.locator("article p").first.inner_text()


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


@pytest.mark.parametrize("name", [FRONT, *PAGES])
def test_on_a_phone_every_picture_is_stacked_and_wide_enough_for_11_pixel_text(visit, name):
    page = visit(name, PHONE)
    page.evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)")
    for picture in page.locator("article img").all():
        picture.evaluate("picture => picture.decode()")
        assert picture.evaluate("picture => picture.naturalWidth") == phone.INCHES * phone.DPI
        pixels_per_point = picture.bounding_box()["width"] / (72 * phone.INCHES)
        assert phone.SMALLEST_POINTS * pixels_per_point >= 11


@pytest.mark.parametrize("name", PAGES)
def test_no_text_is_cut_off_at_the_edge_of_a_phones_picture(site, name):
    for file in set(re.findall(r"_frames/\w+\.webp", (site / name).read_text(encoding="utf-8"))):
        picture = Image.open(site / file)
        if picture.width == phone.INCHES * phone.DPI:
            pixels = np.asarray(picture.convert("L"))
            assert pixels[:, [0, -1]].min() == pixels[[0, -1]].min() == 255, file


@pytest.mark.parametrize("name", [*PAGES, "README.html"])
def test_on_a_laptop_code_needs_no_scrolling(visit, name):
    page = visit(name)
    page.evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)")
    too_wide = "all => all.filter((e) => e.scrollWidth > e.clientWidth + 1).map((e) => e.innerText)"
    assert page.locator("article pre").evaluate_all(too_wide) == []


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)
def test_a_page_says_nothing_that_is_true_only_in_a_notebook(site, both_sites, lesson):
    page = site / "notebooks" / f"{lesson.stem}.html"
    article = BeautifulSoup(page.read_text(encoding="utf-8"), "html.parser").article
    frames = " ".join(script.string for script in article("script"))
    for code in article.select(".cell_input"):
        code.decompose()
    notebook_only = (
        r"(Ctrl|Shift)\+Enter|Restart Kernel|Save this notebook|set-up works|[Nn]ot solved yet"
        r"|You have solved|Bring more rows|click or drag|[Pp]ress (Undo|Load)"
        r"|sliders call|Each move calls|up to 20 seconds"
    )
    assert re.findall(notebook_only, article.text + frames) == []


def test_each_part_of_a_sliders_track_has_a_frame(visit):
    page = visit(FRONT)
    first = page.get_by_label("Trusted up to (%)")
    box = first.bounding_box()
    page.mouse.move(box["x"] + 0.6 * box["width"], box["y"] + box["height"] / 2)
    page.mouse.down()
    for share, value in [(0.95, "90"), (0.65, "80"), (0.35, "75"), (0.05, "70")]:
        page.mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2, steps=4)
        assert first.get_attribute("aria-valuetext") == value
    page.mouse.up()


def test_the_front_page_has_a_key_and_leads_to_the_decks_and_the_repository(visit):
    page = visit(FRONT)
    assert "Cautioned (orange triangle)" in page.locator(".key").inner_text()
    assert page.get_by_role("link", name="Repository").get_attribute("href") == REPOSITORY
    page.get_by_role("link", name="eight lecture decks").click()
    page.get_by_role("link", name="when to trust").click()
    page.wait_for_function("window.Reveal?.isReady()")
    page.locator(".navigate-right").click()
    page.wait_for_function("Reveal.getIndices().h === 1")
    assert page.locator("aside.notes").count() == 0
    page.get_by_role("link", name="All slides").click()
    page.get_by_role("link", name="Back to the course").click()
    page.wait_for_url(f"**/{FRONT}")


def test_the_decks_zip_works_offline(chromium, site, tmp_path):
    ZipFile(site / "slides.zip").extractall(tmp_path)
    with chromium.new_context(offline=True) as context:
        page = context.new_page()
        page.goto((tmp_path / "slides/index.html").as_uri())
        page.get_by_role("link").first.click()
        page.wait_for_function("window.Reveal?.isReady()")
        page.wait_for_function("[...document.images].every((each) => each.naturalWidth > 0)")


@pytest.mark.parametrize("has_solutions", [True, False])
def test_one_switch_leaves_out_every_solution(build, has_solutions):
    options = [] if has_solutions else ["-Dsolutions=0"]
    site, status = build(f"-Drecorded={','.join(SAMPLE)}", *options)
    assert status == 0
    [wheel] = site.glob("package/*.whl")
    with ZipFile(wheel) as package:
        lessons = [package.read(name) for name in package.namelist() if name.endswith(".ipynb")]
    pages, downloads = (
        [path.read_bytes() for path in site.glob(f"notebooks/[0-9]*.{kind}")]
        for kind in ("html", "ipynb")
    )
    mark = re.compile(rb"<summary>(Worked s|S)olution|>One solution<")
    for files in (lessons, pages, downloads):
        assert [bool(mark.search(each)) for each in files] == [has_solutions] * len(LESSONS)


@pytest.mark.long
def test_the_recorded_solutions_solve_the_sandboxs_challenges(visit):
    page = visit("notebooks/09_when_trusted_is_wrong.html")
    sandboxes = page.locator(".explorer", has=page.get_by_label("Drawing", exact=True)).all()
    assert len(sandboxes) == 3
    for sandbox in sandboxes:
        assert "Not yet" in shown(sandbox)[1]
        choose(sandbox, "Drawing", "One solution")
        assert "Solved" in shown(sandbox)[1]


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)
def test_a_page_offers_its_notebook(site, lesson):
    page = site / "notebooks" / f"{lesson.stem}.html"
    link = BeautifulSoup(page.read_text(encoding="utf-8"), "html.parser").select_one("a[download]")
    offered, stored = (nbformat.read(path, 4) for path in (page.with_name(link["href"]), lesson))
    assert offered.cells.pop().source.startswith("# Glossary")
    for ours, theirs in zip(stored.cells, offered.cells, strict=True):
        assert "(attachment:" not in theirs.source
        assert theirs.source.count("(data:image/png") == len(ours.get("attachments", {}))
        assert ours.cell_type == "markdown" or ours == theirs


def test_the_site_holds_no_assignment_and_no_exam(site, both_sites):
    [wheel] = site.glob("package/*.whl")
    texts = [p.read_bytes() for p in site.rglob("*") if p.is_file() and p.suffix != ".webp"]
    with ZipFile(wheel) as package:
        everything = b"\n".join([*texts, *map(package.read, package.namelist())])
    for path in ROOT.glob("teaching/source/*/*.ipynb"):
        code = "\n".join(cell.source for cell in nbformat.read(path, 4).cells)
        answers = re.findall(r"# BEGIN SOLUTION\n(.*?)# END", code, re.S)
        longest = [max(each.splitlines(), key=len).strip().encode() for each in answers]
        assert len(longest) >= 6
        assert [each for each in longest if each in everything] == []
    exam = (ROOT / "teaching/exam.md").read_bytes()
    sentences = re.findall(rb"[A-Za-z ,]{60,}", exam)
    assert len(sentences) > 10
    assert [each for each in sentences if each in everything] == []


@pytest.mark.long
@pytest.mark.skipif(sys.platform == "win32", reason="it pastes the commands for Linux and macOS")
def test_the_students_page_leads_from_nothing_to_a_lesson_that_runs(visit, address, tmp_path):
    page = visit("notebooks/02_three_labels.html")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download this notebook").click()
    download.value.save_as(tmp_path / "hosted.ipynb")
    page.get_by_role("link", name="how to run it").click()
    page.locator("pre.to-paste").first.wait_for()
    laptop, _, hosted = page.locator("pre.to-paste").all_text_contents()
    assert f"{address}package/ecm_lite-0." in laptop

    def run(commands):
        clean = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "VIRTUAL_ENV")}
        subprocess.run(["bash", "-ec", commands], cwd=tmp_path, env=clean, check=True)

    run(f"{laptop.rstrip()} --no-launch")
    execute = "ecm-env/bin/jupyter execute --inplace"
    run(f"source ecm-env/bin/activate; {execute} ecm-course/01_proof_of_concept.ipynb")

    run("ecm-env/bin/python -m pip uninstall --yes ecm-lite")  # as on a host with Jupyter alone
    notebook = nbformat.read(tmp_path / "hosted.ipynb", as_version=4)
    notebook.cells.insert(0, new_code_cell(hosted))
    nbformat.write(notebook, tmp_path / "hosted.ipynb")
    run(f"source ecm-env/bin/activate; {execute} hosted.ipynb")
    assert "Successfully installed ecm-lite" in (tmp_path / "hosted.ipynb").read_text("utf-8")


def test_formulas_need_no_script(visit):
    page = visit("notebooks/04_do_the_neighbours_agree.html", {"java_script_enabled": False})
    assert page.locator("math mfrac").first.is_visible()
    assert "\\" not in "".join(page.locator("math").all_text_contents())


def test_the_api_page_shows_the_docstring_of_each_name_in_its_tables(site):
    page = BeautifulSoup((site / "docs/api.html").read_text(encoding="utf-8"), "html.parser")
    calls = [each.text for each in page.select("article td:first-child code")]
    listed = {call.partition("(")[0].rpartition(".")[2] for call in calls}
    described = {each.text for each in page.select("dt.sig .descname")}
    assert listed ^ described == {"SIX"}  # a tuple, which has no docstring


@pytest.mark.long
def test_the_whole_site_is_small(site):
    assert sum(path.stat().st_size for path in site.rglob("*")) < 150_000_000

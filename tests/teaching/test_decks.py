"""The decks as they are committed, and the slides built from them (pytest -m browser)."""

import json
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

TEACHING = Path(__file__).parents[2] / "teaching"
DECKS = sorted((TEACHING / "decks").glob("*.ipynb"))
# What is wrong with the slide on show. A picture shrinks to make room, so its height counts too.
FAULTS = """() => {
    const slide = Reveal.getCurrentSlide(), faults = [];
    if (slide.scrollHeight > slide.clientHeight + 1) faults.push("too tall");
    if (slide.scrollWidth > slide.clientWidth + 1) faults.push("too wide");
    for (const picture of slide.querySelectorAll("img")) {
        if (!picture.naturalWidth || !picture.alt) faults.push("no picture, or no alt text");
        if (picture.clientHeight < 0.9 * picture.naturalHeight) faults.push("picture squeezed");
    }
    if (slide.querySelector("small")) faults.push("a caption");
    if (/\\$|\\\\[a-z]/.test(slide.innerText)) faults.push("a formula that is not typeset");
    if (!Reveal.getSlideNotes()) faults.push("no notes");
    return faults;
}"""


@pytest.fixture(params=DECKS, ids=lambda path: path.stem)
def deck(request):
    return nbformat.read(request.param, as_version=4)


def kind(cell):
    return cell.metadata.slideshow.slide_type


def slides(deck):
    """Give the cells of each slide."""
    starts = [i for i, cell in enumerate(deck.cells) if kind(cell) == "slide"]
    return [deck.cells[a:b] for a, b in zip(starts, [*starts[1:], None], strict=True)]


def outputs(deck):
    return [output for cell in deck.cells for output in cell.get("outputs", [])]


def test_each_slide_has_a_title_and_notes(deck):
    assert {kind(cell) for cell in deck.cells} <= {"slide", "fragment", "notes", "skip", "-"}
    for number, cells in enumerate(slides(deck)):
        assert cells[0].source.startswith("## " if number else "# ")
        assert any(kind(cell) == "notes" and cell.source for cell in cells), cells[0].source


def test_each_vote_has_options(deck):
    votes = [cells[0].source for cells in slides(deck) if cells[0].source.startswith("## Vote: ")]
    assert votes
    for vote in votes:
        assert re.findall(r"^- \W*([A-C])\b", vote, re.M) == list("ABC"), vote


def test_it_has_an_explorer_with_a_stored_picture(deck):
    pictures = [each.data for each in outputs(deck) if "image/png" in each.get("data", {})]
    assert any(each["text/plain"].startswith("Explorer: ") for each in pictures)


def test_run_once_in_order_without_complaint(deck):
    counts = [cell.execution_count for cell in deck.cells if cell.cell_type == "code"]
    assert counts == list(range(1, len(counts) + 1))
    assert not [o for o in outputs(deck) if o.output_type == "error" or o.get("name") == "stderr"]


def test_no_widget_state_and_no_machine_paths(deck):
    text = re.sub(r'"image/png": "[^"]*"', "", json.dumps(deck))
    assert "vnd.jupyter.widget" not in text
    assert not re.search(r"/(home|Users|root|tmp|work)/|site-packages|[A-Z]:\\\\", text)


def test_it_has_formulas_a_derivation_and_a_plan_for_every_slide(deck):
    assert any(cells[0].source.startswith("## Derivation: ") for cells in slides(deck))
    assert any("$$" in cell.source for cell in deck.cells if kind(cell) != "notes")
    notes = "\n".join(cell.source for cell in slides(deck)[0])
    assert "Plan for 50 minutes (an estimate)" in notes
    parts = re.findall(r"^\| (\d+) \| (\d+)\D?(\d*) \|", notes, re.M)
    assert sum(int(minutes) for minutes, _, _ in parts) == 50
    covered = [n for _, first, last in parts for n in range(int(first), int(last or first) + 1)]
    assert covered == list(range(1, len(slides(deck)) + 1))


def test_it_shows_no_picture_of_a_lesson_and_needs_no_notebook(deck):
    def pictures(notebook):
        shown = [each.data for each in outputs(notebook) if "image/png" in each.get("data", {})]
        return {each["image/png"] for each in shown if "The method:" not in each["text/plain"]}

    for lesson in TEACHING.parent.glob("notebooks/*.ipynb"):
        assert not pictures(deck) & pictures(nbformat.read(lesson, as_version=4)), lesson.name
    assert not re.search(r"[Rr]un (the|this)[^.]* notebook", "".join(c.source for c in deck.cells))


def built(decks, parent):
    folder = parent / "mes diapos"
    command = [sys.executable, TEACHING / "build_slides.py", *decks, "--output", folder]
    subprocess.run(command, check=True)
    return folder


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The first deck's slides."""
    return built(DECKS[:1], tmp_path_factory.mktemp("built"))


@pytest.mark.browser
@pytest.mark.parametrize("which", ["first", pytest.param("all", marks=pytest.mark.long)])
def test_the_built_slides_open_with_no_network_and_fit_the_screen(
    which, request, tmp_path, chromium
):
    from playwright.sync_api import expect

    if which == "all":
        decks, folder = DECKS, built([], tmp_path)  # with no deck named, it builds them all
    else:
        decks, folder = DECKS[:1], request.getfixturevalue("folder")
    faults, moved = [], []

    def files_only(route):
        if route.request.url.startswith("file:"):
            route.continue_()
        else:
            faults.append(f"asked for {route.request.url}")
            route.abort()

    def move_a_control(page):
        slide = page.evaluate("Reveal.getIndices().h")
        for explorer in page.locator("section.present .explorer").all():
            picture, control = explorer.locator("img"), explorer.locator("input, select").first
            source = picture.get_attribute("src")
            lowest = control.get_attribute("min") or "0"
            control.press("Home" if control.input_value() != lowest else "End")
            expect(picture).not_to_have_attribute("src", source)
            assert page.evaluate("Reveal.getIndices().h") == slide
            control.press("PageDown" if len(moved) % 2 else "Space")  # a remote sends the first
            assert page.evaluate("Reveal.getIndices().h") == slide + 1
            moved.append(page.title())

    with chromium.new_context(viewport={"width": 1366, "height": 768}) as context:
        context.route("**/*", files_only)
        context.on("requestfailed", lambda request: faults.append(f"no {request.url}"))
        context.on("weberror", lambda error: faults.append(str(error.error)))
        page = context.new_page()
        for index, path in enumerate(decks):
            page.goto((folder / "index.html").as_uri())
            page.get_by_role("link").nth(index).click()
            page.wait_for_url(f"**/{path.stem}.html*")
            page.wait_for_function("Reveal.isReady()")
            total = len(slides(nbformat.read(path, as_version=4)))
            assert page.evaluate("Reveal.getTotalSlides()") == total
            for number in range(total):
                page.evaluate("number => Reveal.slide(number)", number)
                faults += [f"{path.stem}, {number + 1}: {each}" for each in page.evaluate(FAULTS)]
                move_a_control(page)

    assert faults == []
    assert len(set(moved)) == len(decks)


@pytest.mark.browser
def test_the_keys_work_after_a_slider_and_the_speakers_view_moves_the_projector(folder, chromium):
    from playwright.sync_api import expect

    slider, picture = "section.present .explorer input", "section.present .explorer img"
    with chromium.new_context(viewport={"width": 1366, "height": 768}) as context:
        page = context.new_page()
        page.goto((folder / f"{DECKS[0].stem}.html").as_uri())
        page.wait_for_function("Reveal.isReady()")
        page.evaluate("Reveal.slide(Reveal.getSlides().findIndex((s) => s.querySelector('input')))")
        ours = page.locator(slider).first
        ours.press("Home")
        ours.press("Escape")
        assert page.evaluate("Reveal.isOverview()")
        page.keyboard.press("Escape")
        with page.expect_popup() as popup:
            ours.press("s")
        speaker = popup.value
        speaker.locator(".speaker-controls-notes .value p").first.wait_for()
        copy = speaker.frame_locator("#current-slide iframe")
        theirs = copy.locator(slider).first
        lowest = ours.input_value()
        expect(theirs).to_have_value(lowest)  # a move from before the view was opened

        before = page.locator(picture).get_attribute("src")
        theirs.press("End")
        expect(page.locator(picture)).not_to_have_attribute("src", before)
        expect(ours).to_have_value(theirs.input_value())
        ours.press("Home")
        expect(theirs).to_have_value(lowest)

        ours.press("f")
        page.wait_for_function("document.fullscreenElement !== null")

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


def test_there_are_two_decks_for_each_of_four_weeks():
    assert [path.name[0] for path in DECKS] == list("12345678")


def test_it_has_15_to_25_slides_each_with_a_title_and_notes(deck):
    assert {kind(cell) for cell in deck.cells} <= {"slide", "fragment", "notes", "skip", "-"}
    assert 15 <= len(slides(deck)) <= 25
    for number, cells in enumerate(slides(deck)):
        assert cells[0].source.startswith("## " if number else "# ")
        assert any(kind(cell) == "notes" and cell.source for cell in cells), cells[0].source


def test_it_has_three_votes_with_options(deck):
    votes = [cells[0].source for cells in slides(deck) if cells[0].source.startswith("## Vote: ")]
    assert len(votes) >= 3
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


@pytest.mark.browser
def test_the_built_slides_open_with_no_network_and_fit_the_screen(tmp_path, chromium):
    from playwright.sync_api import expect

    folder, faults, moved = tmp_path / "mes diapos", [], []
    subprocess.run([sys.executable, TEACHING / "build_slides.py", "--output", folder], check=True)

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
            control.press("Home" if control.input_value() != "0" else "End")
            expect(picture).not_to_have_attribute("src", source)
            assert page.evaluate("Reveal.getIndices().h") == slide
            control.press("PageDown")  # as a presenter's remote does
            assert page.evaluate("Reveal.getIndices().h") == slide + 1
            moved.append(page.title())

    with chromium.new_context(viewport={"width": 1366, "height": 768}) as context:
        context.route("**/*", files_only)
        context.on("requestfailed", lambda request: faults.append(f"no {request.url}"))
        context.on("weberror", lambda error: faults.append(str(error.error)))
        page = context.new_page()
        for index, path in enumerate(DECKS):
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

        page.evaluate("Reveal.slide(0)")
        with page.expect_popup() as speaker:
            page.keyboard.press("s")
        speaker.value.locator(".speaker-controls-notes .value p").first.wait_for()
    assert faults == []
    assert len(set(moved)) == len(DECKS)

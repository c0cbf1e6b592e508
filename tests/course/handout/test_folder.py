"""A term's worth of `ecm-lite start`."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from ecm_lite.course.handout.launcher import main
from ecm_lite.course.handout.record import LESSONS, RECORD
from ecm_lite.course.handout.versions import has_solutions, typed


@pytest.fixture
def start(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def start(*options):
        main(["start", *map(str, options), "--no-launch"])
        return capsys.readouterr().out

    return start


def publish(folder, words):
    folder.mkdir(exist_ok=True)
    for name in ("01_a", "02_b", "03_c"):
        solution = new_markdown_cell("42", metadata={"tags": ["solution"]})
        cells = [new_markdown_cell(f"{words} [Next](03_c.ipynb)"), new_code_cell("..."), solution]
        for place, cell in enumerate(cells):
            cell.id = f"cell-{place}"
        nbformat.write(new_notebook(cells=cells), folder / f"{name}.ipynb")


def edit(path, change):
    notebook = nbformat.read(path, as_version=4)
    change(notebook.cells)
    nbformat.write(notebook, path)
    return path.read_bytes()


def run_and_save(cells):
    cells[1].outputs.append(new_output("stream", text="ran"))
    cells.append(new_code_cell(""))


def texts(path):
    return [text.split(" [")[0] for _, text in typed(path.read_bytes())]


def test_corrections_arrive_in_one_notebook_and_can_be_taken_back(start, tmp_path):
    source, course = tmp_path / "mine", tmp_path / "ecm-course"
    publish(source, "First")
    start("--from", source, "--without-solutions")
    edit(course / "01_a.ipynb", run_and_save)
    answer = edit(course / "02_b.ipynb", lambda cells: cells[1].update(source="my answer"))
    (course / "03_c.ipynb").write_text("{ damaged")
    assert "(new)" not in start()
    assert (course / "02_b.ipynb").read_bytes() == answer

    for words in ("Second", "First", "Third"):
        publish(source, words)
        assert re.search(r"Replaced.*\n  01_a.ipynb\nUpdated.*\n  02_b.ipynb\n", start())
        assert texts(course / "01_a.ipynb") == texts(course / "03_c (new).ipynb") == [words, "..."]
        assert texts(course / "02_b.ipynb") == [words, "my answer"]
        assert "Updated" not in start()
    assert answer in [path.read_bytes() for path in course.glob("backups/*")]
    assert (course / "03_c.ipynb").read_text() == "{ damaged"
    assert len(list(course.glob("*.ipynb"))) == 4

    source.rename(tmp_path / "gone")  # as when the folder is sent to students
    before = sorted(course.iterdir())
    assert "as it is" in start()
    assert sorted(course.iterdir()) == before


def test_a_selection_grows_and_its_links_always_work(start, tmp_path):
    course = tmp_path / "ecm-course"

    def broken_links():
        texts = [path.read_text(encoding="utf-8") for path in course.glob("*.md")]
        for path in course.glob("*.ipynb"):
            texts += [text for kind, text in typed(path.read_bytes()) if kind == "markdown"]
        links = re.findall(r"\]\((?!http|attachment:)([^)]+)\)", "\n".join(texts))
        return [link for link in links if not (course / link).exists()]

    start("--lessons", "0", "01")
    start()
    lessons = [LESSONS[0].name, LESSONS[2].name]
    expected = [RECORD, ".pytest.ini", *lessons, "data-credits.md", "glossary.md"]
    assert (sorted(path.name for path in course.iterdir()), broken_links()) == (expected, [])
    cells = [cell for name in lessons for cell in nbformat.read(course / name, 4).cells]
    shown = "".join(re.sub("<!--.*?-->", "", e.source) + str(e.get("outputs")) for e in cells)
    assert set(re.findall(r"(?i)lessons? (\d\db?)|solved 0 of", shown)) <= {"00", "01"}
    edit(course / LESSONS[2].name, lambda cells: cells.append(new_code_cell("mine")))
    assert "(new)" not in start("--lessons", "0", "1", "2", "08b")
    assert (len(list(course.glob("*.ipynb"))), broken_links()) == (4, [])


def test_inside_a_course_it_opens_that_one_and_says_that_solutions_remain(
    start, tmp_path, monkeypatch
):
    start("term", "--lessons", "02")
    (tmp_path / "term/notes").mkdir()
    monkeypatch.chdir(tmp_path / "term/notes")
    said = start("--without-solutions")
    assert f"Copied 0 lessons to {tmp_path / 'term'}" in said
    assert "solutions, which remain" in said
    assert not list(tmp_path.rglob("ecm-course"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--lessons", "99"], "no lesson 99. Choose from: 00 00b 01"),
        (["--from", "nowhere"], "no notebooks in"),
        ([".", "--from", "."], "holds the originals"),
    ],
)
def test_a_wrong_choice_is_explained_and_writes_nothing(start, options, message, tmp_path, capsys):
    with pytest.raises(SystemExit):
        start(*options)
    assert message in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.mark.parametrize(
    "damage",
    ["", "{}", "[]", "null", "\0", {"solutions": "no"}, {"given": {"a": 1}}, {"lessons": "02"}],
)
def test_a_damaged_record_hands_out_nothing_until_it_is_mended(start, tmp_path, capsys, damage):
    start("term", "--without-solutions", "--lessons", "02")
    record = tmp_path / "term" / RECORD
    is_text = isinstance(damage, str)
    record.write_text(damage if is_text else json.dumps(json.loads(record.read_text()) | damage))
    before = contents(record.parent)
    with pytest.raises(SystemExit, match="1"):
        start("term")
    assert "is damaged" in capsys.readouterr().err
    assert contents(record.parent) == before
    assert "Copied 1 " in start("term", "--without-solutions", "--lessons", "02", "03")
    record.unlink()
    assert re.search("Copied 17 .*There was no .ecm-course", start("term"), re.S)
    assert not any(map(has_solutions, contents(record.parent).values()))


def test_an_instructors_text_is_not_altered(start, tmp_path):
    text = "$E[X](1-p)$, `models[0](x)` and [the notes](../notes.pdf)"
    publish(tmp_path / "mine", text)
    (tmp_path / "mine/notes.md").write_bytes(notes := f"{text}\r\né".encode("cp1252"))
    start("term", "--from", "mine", "--lessons", "01")
    assert typed((tmp_path / "term/01_a.ipynb").read_bytes())[0][1].startswith(text)
    assert (tmp_path / "term/notes.md").read_bytes() == notes


def test_an_update_leaves_a_page_that_shows_what_changed(start, tmp_path):
    publish(tmp_path / "mine", "First")
    start("term", "--from", "mine", "--lessons", "01", "02", "--without-solutions")
    page = tmp_path / "term/what-changed.md"
    assert not page.exists()
    edit(tmp_path / "term/02_b.ipynb", lambda cells: cells[1].update(source="my ``` answer"))
    publish(tmp_path / "mine", "Second")
    assert page.name in start("term", "--lessons", "all")
    _, replaced, merged, added = page.read_text().split("### ")
    for entry in (replaced, merged):
        assert re.findall(r"(?m)^[-+]\w+", entry) == ["-First", "+Second"]
    assert "answer" not in merged
    assert "This is new" in added
    assert "42" not in page.read_text()
    assert page.name not in start("term")
    publish(tmp_path / "mine", "Third")
    start("term")
    assert page.read_text().index("+Third") < page.read_text().index("+Second")


def test_starts_at_the_same_time_make_no_duplicates(start, tmp_path):
    def at_once():
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(main, [["start", "term", "--from", "mine", "--no-launch"]] * 4))
        return sorted(path.name for path in tmp_path.glob("term/*.ipynb"))

    publish(tmp_path / "mine", "First")
    assert at_once() == ["01_a.ipynb", "02_b.ipynb", "03_c.ipynb"]
    edit(tmp_path / "term/02_b.ipynb", lambda cells: cells[1].update(source="mine"))
    publish(tmp_path / "mine", "Second")
    assert at_once() == ["01_a.ipynb", "02_b.ipynb", "03_c.ipynb"]
    assert texts(tmp_path / "term/02_b.ipynb") == ["Second", "mine", "42"]


@pytest.mark.parametrize("stop_at", range(6))
def test_a_stopped_merge_loses_nothing(start, tmp_path, monkeypatch, stop_at):
    moves, move = [], Path.replace

    def stopping(path, target):
        moves.append(target)
        if len(moves) > stop_at:
            raise KeyboardInterrupt
        return move(path, target)

    publish(tmp_path / "mine", "First")
    start("term", "--from", "mine")
    edit(tmp_path / "term/02_b.ipynb", lambda cells: cells[0].update(source="First [I think]"))
    publish(tmp_path / "mine", "Second")
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="130"):
        patch.setattr(Path, "replace", stopping)
        start("term")
    assert "I think" in (tmp_path / "term/02_b.ipynb").read_text()
    start("term")
    final = (tmp_path / "term/02_b.ipynb").read_text()
    assert [final.count(each) for each in ("I think", "Second")] == [1, 1]


@pytest.mark.parametrize("stop_at", range(2, 7))
def test_a_stopped_start_is_finished_by_the_next(start, tmp_path, monkeypatch, stop_at):
    options, moves, move = ("--lessons", "02", "03", "--without-solutions"), [], Path.replace

    def stopping(path, target):
        moves.append(target)
        if len(moves) == stop_at + 1:
            raise KeyboardInterrupt
        return move(path, target)

    start("whole", *options)
    monkeypatch.setattr(Path, "replace", stopping)
    with pytest.raises(SystemExit, match="130"):
        start("term", *options)
    assert "Kept" not in start("term")
    assert contents(tmp_path / "term") == contents(tmp_path / "whole")


def test_jupyterlab_opens_on_what_changed_once(start, tmp_path, monkeypatch):
    publish(tmp_path / "mine", "First")
    start("term", "--from", "mine")
    publish(tmp_path / "mine", "Second")
    opened = []
    monkeypatch.setattr("ecm_lite.course.handout.launcher.version", lambda name: "8")
    monkeypatch.setattr("jupyterlab.labapp.main", lambda options: opened.append(options[0]))
    for _ in range(2):
        main(["start", str(tmp_path / "term")])
    assert opened == ["what-changed.md", "01_a.ipynb"]


@pytest.mark.parametrize("has_update", [False, True])
def test_jupyterlab_opens_on_a_full_disk(start, tmp_path, monkeypatch, capsys, has_update):
    def full(*_, **__):
        raise OSError(28, "No space left on device")

    publish(tmp_path / "mine", "First")
    start("term", "--from", "mine")
    if has_update:
        publish(tmp_path / "mine", "Second")
    opened = []
    monkeypatch.setattr(Path, "write_bytes", full)
    monkeypatch.setattr("ecm_lite.course.handout.launcher.version", lambda name: "8")
    monkeypatch.setattr("jupyterlab.labapp.main", opened.extend)
    main(["start", "term"])
    assert opened[0] == "01_a.ipynb"
    assert ("No space left" in capsys.readouterr().out) == has_update

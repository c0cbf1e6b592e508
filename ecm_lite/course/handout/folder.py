"""A student's course folder, brought up to date without losing any work."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from itertools import count
from pathlib import Path

from nbformat import NotebookNode

from ecm_lite.course.handout import changes, versions
from ecm_lite.course.handout.merging import merged
from ecm_lite.course.handout.record import LESSONS, RECORD, Record, lessons_in
from ecm_lite.course.handout.versions import GIVEN, fingerprint, has_solutions, prepared, typed
from ecm_lite.datasets import SHIPPED
from ecm_lite.tables.writing import write_over

SHIPPED_LESSONS = SHIPPED / "notebooks"
EXTRAS = {
    "glossary.md": SHIPPED_LESSONS / "glossary.md",
    "data-credits.md": SHIPPED / "data/README.md",
}
# Without these, pytest would take the settings of a project around the folder, such as ours.
PYTEST_SETTINGS = b"[pytest]\naddopts = --nbval-current-env\n"


def course_around(place: Path) -> Path | None:
    """Find the course folder that a place is in, if any."""
    for folder in (place, *place.parents):
        has_lessons = len(lessons_in(folder)) > len(LESSONS) / 2
        is_source = folder == SHIPPED_LESSONS or (folder.parent / "ecm_lite").is_dir()
        if (folder / RECORD).is_file() or (has_lessons and not is_source):
            return folder
    return None


def chosen_files(source: Path, lessons: Sequence[str]) -> dict[str, Path]:
    """Name the lessons of a source that were asked for, and the other files that go with them."""
    files = {p.name: p for p in sorted(source.glob("[!.]*")) if p.is_file()}
    numbers = {name: Path(name).stem.split("_")[0] for name in files if name.endswith(".ipynb")}
    if not numbers:
        raise ValueError(f"There are no notebooks in {source}.")
    wanted = {each.zfill(2) for each in lessons}
    if unknown := sorted(wanted - {"all", *numbers.values()}):
        raise ValueError(
            f"There is no lesson {unknown[0]}. Choose from: {' '.join(numbers.values())}."
        )
    unwanted = [name for name, number in numbers.items() if not wanted & {"all", number}]
    return EXTRAS | {name: path for name, path in files.items() if name not in unwanted}


def update(folder: Path, record: Record) -> dict[str, list[str]]:
    """Write what a folder lacks or has out of date. Return the file names, by what was done.

    Each file is written in one step. So a run that is stopped leaves no half file, and two runs at
    once write the same files.
    """
    source = Path(record.source or SHIPPED_LESSONS)
    if source == folder:
        raise ValueError(f"{folder} holds the originals. Name another folder to hand them out to.")
    files = chosen_files(source, record.lessons)
    if not folder.is_dir():  # a folder that exists may have pytest settings of its own
        folder.mkdir(parents=True, exist_ok=True)
        write_over(folder / ".pytest.ini", PYTEST_SETTINGS)
    write_over(folder / RECORD, record.as_bytes())  # first, so that its choices outlast a crash
    names, done = {*files, *(path.name for path in folder.iterdir())}, defaultdict(list)
    news = []
    try:
        for name, original in files.items():
            path, given = folder / name, record.given.get(name, [])
            old = path.read_bytes() if path.exists() else b""
            is_ours = not record.source or original.parent != source
            solutions = record.solutions or has_solutions(old)
            new = prepared(original, names if is_ours else None, solutions)
            outcome, words = _update_file(path, old, new, given)
            done[outcome].append(name)
            news += [words] if words else []
            record.given[name] = [e for e in given if e != fingerprint(new)] + [fingerprint(new)]
            if not record.solutions and has_solutions(path.read_bytes()):
                done["with solutions"].append(name)
    finally:
        if news:
            news += map(changes.added, done.get("copied", []))
            page = folder / changes.CHANGES
            before = page.read_text(encoding="utf-8", errors="replace") if page.exists() else ""
            write_over(page, changes.with_update(before, news).encode())
            done["news"].append(page.name)
        write_over(folder / RECORD, record.as_bytes())
    return dict(done)


def _update_file(path: Path, old: bytes, new: bytes, given: list[str]) -> tuple[str, str]:
    """Bring one file up to date. Say what was done, and describe what the course changed."""
    student, lesson = versions.as_notebook(old), versions.as_notebook(new)
    untouched = [*given, fingerprint(new)]
    is_untouched = fingerprint(old) in untouched
    if not old:
        write_over(path, new)
        return "copied", ""
    if typed(old) == typed(new) and (student is None or GIVEN in student.metadata):
        return "current", ""
    if student is None or lesson is None:
        if is_untouched:
            write_over(path, new)
            return "updated", changes.replaced(path.name)
        if fingerprint(new) in given[-1:]:
            return "kept", ""
        return "beside", changes.put_beside(path.name, _write_beside(path, new, untouched))

    cells = _given_cells(path.name, student, lesson, given)
    words = changes.corrected(path.name, student, cells, lesson)
    if is_untouched or [*map(versions.cell_key, student.cells)] == [*cells.values()]:
        write_over(path, new)
        return "updated", words
    if student.metadata.get(GIVEN) == lesson.metadata[GIVEN]:
        return "kept", ""
    _back_up(path, old)
    write_over(path, versions.as_bytes(merged(student, cells, lesson)))
    return "merged", words


def _given_cells(
    name: str, student: NotebookNode, lesson: NotebookNode, given: list[str]
) -> dict[str, str]:
    if GIVEN in student.metadata:
        return student.metadata[GIVEN]
    from ecm_lite._stored.lessons import given_cells

    was_given = fingerprint(versions.as_bytes(lesson)) in given
    return given_cells(name, student, [lesson.metadata[GIVEN]] if was_given else [])


def _back_up(path: Path, content: bytes) -> None:
    folder = path.with_name(changes.BACKUPS)
    folder.mkdir(exist_ok=True)
    # Not named .ipynb, so that `pytest --nbval` does not run it.
    write_over(folder / f"{path.name}.{date.today()}.{fingerprint(content)[:6]}.bak", content)


def _write_beside(path: Path, content: bytes, untouched: list[str]) -> str:
    for n in count(1):
        beside = path.with_stem(f"{path.stem} (new)" + (f" ({n})" if n > 1 else ""))
        if not beside.exists() or fingerprint(beside.read_bytes()) in untouched:
            break
    write_over(beside, content)
    return beside.name

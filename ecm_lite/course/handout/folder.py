"""A student's course folder, brought up to date without losing any work."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from ecm_lite.course.handout import changes
from ecm_lite.course.handout.record import RECORD, RELEASED, Record
from ecm_lite.course.handout.versions import fingerprint, has_solutions, prepared, typed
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
        has_lessons = sum((folder / name).is_file() for name in RELEASED) > len(RELEASED) / 2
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

    Each file is written in one step, and takes the place of an untouched copy. So a run that is
    stopped leaves no half file, and two runs at once write the same files.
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
            if path.exists() and typed(old) == typed(new):
                done["current"].append(name)
            elif not old:
                write_over(path, new)
                done["copied"].append(name)
            elif fingerprint(old) in [*given, fingerprint(new)]:
                write_over(path, new)
                done["updated"].append(name)
                if fingerprint(old) != fingerprint(new):  # more than its links
                    news.append(changes.replaced(name, old, new))
            elif fingerprint(new) in given:
                done["kept"].append(name)
            else:
                newer = _write_beside(path, new, [*given, fingerprint(new)])
                done["beside"].append(newer)
                news.append(changes.put_beside(name, newer, old, new))
            if fingerprint(new) not in given:
                record.given[name] = [*given, fingerprint(new)]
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


def _write_beside(path: Path, content: bytes, untouched: list[str]) -> str:
    for n in count(1):
        beside = path.with_stem(f"{path.stem} (new)" + (f" ({n})" if n > 1 else ""))
        if not beside.exists() or fingerprint(beside.read_bytes()) in untouched:
            break
    write_over(beside, content)
    return beside.name

"""A student's course folder, brought up to date without losing any work."""

import json
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from ecm_lite.course.handout.versions import fingerprint, has_solutions, prepared, typed
from ecm_lite.datasets import SHIPPED
from ecm_lite.tables.writing import write_new

SHIPPED_LESSONS = SHIPPED / "notebooks"
EXTRAS = {
    "glossary.md": SHIPPED / "docs/glossary.md",
    "data-credits.md": SHIPPED / "data/README.md",
}
RECORD = ".ecm-course.json"
# Without these, pytest would take the settings of a project around the folder, such as ours.
PYTEST_SETTINGS = b"[pytest]\naddopts = --nbval-current-env\n"
# The first release kept no record, so the fingerprints of its lessons are kept here.
RELEASED: dict[str, list[str]] = json.loads(Path(__file__).with_name("released.json").read_text())


@dataclass
class Record:
    """What a folder was given, so that a plain `ecm-lite start` carries on in the same way."""

    solutions: bool = True
    source: str = ""  # an instructor's own folder
    lessons: list[str] = field(default_factory=lambda: ["all"])
    given: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def of(cls, folder: Path) -> "Record":
        """Read a folder's record. Without one, go by the lessons in it."""
        with suppress(OSError, ValueError, TypeError):
            return cls(**json.loads((folder / RECORD).read_text(encoding="utf-8")))
        present = [(folder / name).read_bytes() for name in RELEASED if (folder / name).is_file()]
        given = {name: [*each] for name, each in RELEASED.items()} if present else {}
        return cls(solutions=not present or any(map(has_solutions, present)), given=given)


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
    """Write what a folder lacks or has out of date. Return the file names, by what was done."""
    source = Path(record.source or SHIPPED_LESSONS)
    if source == folder:
        raise ValueError(f"{folder} holds the originals. Name another folder to hand them out to.")
    files = chosen_files(source, record.lessons)
    if not folder.is_dir():  # a folder that exists may have pytest settings of its own
        folder.mkdir(parents=True)
        write_new(folder / ".pytest.ini", PYTEST_SETTINGS)
    names, done = {*files, *(path.name for path in folder.iterdir())}, defaultdict(list)
    try:
        for name, original in files.items():
            path, given = folder / name, record.given.setdefault(name, [])
            old = path.read_bytes() if path.exists() else None
            new = prepared(original, names, record.solutions or has_solutions(old or b""))
            if old is None:
                done["copied"].append(write_new(path, new).name)
            elif typed(old) == typed(new):
                done["current"].append(name)
            elif fingerprint(old) in [*given, fingerprint(new)]:
                _replace(path, new)
                done["updated"].append(name)
            elif fingerprint(new) in given:
                done["kept"].append(name)
            else:
                done["beside"].append(write_new(path.with_stem(f"{path.stem} (new)"), new).name)
            if fingerprint(new) not in given:
                given.append(fingerprint(new))
            if not record.solutions and has_solutions(path.read_bytes()):
                done["with solutions"].append(name)
    finally:
        _replace(folder / RECORD, json.dumps(asdict(record), indent=1).encode())
    return dict(done)


def _replace(path: Path, content: bytes) -> None:
    write_new(path.with_name(f".{path.name}"), content).replace(path)

"""What a course folder remembers, so that a plain `ecm-lite start` carries on in the same way."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from ecm_lite.course.handout.versions import has_solutions
from ecm_lite.datasets import SHIPPED

RECORD = ".ecm-course.json"
LESSONS = sorted(SHIPPED.glob("notebooks/*.ipynb"))


class DamagedRecord(ValueError):
    """The folder's choices are unknown. To guess them could hand out the solutions."""


@dataclass
class Record:
    """The options that a folder was made with, and the versions of each file that it was given."""

    solutions: bool = True
    source: str = ""  # an instructor's own folder
    lessons: list[str] = field(default_factory=lambda: ["all"])
    given: dict[str, list[str]] = field(default_factory=dict)
    keeps_answers: bool = False  # true if every answer here was kept when it passed its check

    @classmethod
    def of(cls, folder: Path) -> "Record":
        """Read a folder's record. If it has none, go by the lessons in it."""
        if not (folder / RECORD).exists():
            return cls.from_lessons(folder)
        try:
            stored = json.loads((folder / RECORD).read_bytes())
        except ValueError:
            stored = None
        match stored:
            case {
                "solutions": bool(solutions),
                "source": str(source),
                "lessons": lessons,
                "given": dict(given),
            } if all(map(_is_list_of_text, [lessons, *given.values()])):
                return cls(solutions, source, lessons, given, stored.get("keeps_answers") is True)
        raise DamagedRecord(
            f"{folder / RECORD} is damaged, so nothing was copied or updated. To mend it, start "
            "once with --without-solutions or --with-solutions, and with the --from and --lessons "
            "that your course uses."
        )

    @classmethod
    def from_lessons(cls, folder: Path) -> "Record":
        """Make a record that hands out solutions only if every lesson here already has them."""
        present = [path.read_bytes() for path in lessons_in(folder)]
        is_new = not any(folder.glob("*.ipynb"))
        return cls(solutions=all(map(has_solutions, present)), keeps_answers=is_new)

    def as_bytes(self) -> bytes:
        """Give the file's content."""
        return json.dumps(asdict(self), indent=1).encode()


def lessons_in(folder: Path) -> list[Path]:
    """List the files in a folder that have the name of one of our lessons."""
    return [folder / each.name for each in LESSONS if (folder / each.name).is_file()]


def may_have_unkept_answers(folder: Path) -> bool:
    """Say whether a folder's notebooks may be older than the keeping of answers."""
    try:
        return not ((folder / RECORD).exists() and Record.of(folder).keeps_answers)
    except (DamagedRecord, OSError):
        return True


def _is_list_of_text(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, str) for each in value)

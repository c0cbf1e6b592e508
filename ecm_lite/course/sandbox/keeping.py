"""Keep a sandbox's rows and settings in the student's course folder."""

import json
from pathlib import Path
from typing import Any

from ecm_lite.course.exercises.answers import FOLDER
from ecm_lite.course.handout.folder import course_around
from ecm_lite.course.sandbox import editing
from ecm_lite.tables.writing import write_over


def file_for(name: str | None) -> Path | None:
    """Say where a sandbox is kept. Outside a course folder, it is not."""
    folder = course_around(Path.cwd())
    return folder / FOLDER / "drawings" / f"{name}.json" if folder and name else None


def keep(file: Path, rows: editing.Rows, settings: dict[str, Any]) -> None:
    """Store the rows and each control's value."""
    file.parent.mkdir(parents=True, exist_ok=True)
    write_over(file, json.dumps({"rows": rows, "settings": settings}).encode())


def kept(file: Path) -> tuple[editing.Rows, dict[str, Any]]:
    """Read what `keep` stored."""
    try:
        stored = json.loads(file.read_bytes())
        return tuple(map(tuple, stored["rows"])), stored["settings"]
    except (ValueError, KeyError, TypeError):
        raise ValueError(f"The drawing in {file} is damaged. Delete that file.") from None

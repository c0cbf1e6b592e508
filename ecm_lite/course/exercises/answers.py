"""The answers that a student's folder keeps: for each exercise, the last one that passed."""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path

from ecm_lite.course.handout.folder import course_around
from ecm_lite.tables.writing import write_over

FOLDER = ".ecm-answers"


@dataclass(frozen=True)
class Answer:
    """A program that defines one exercise's function, and when and where it passed."""

    source: str
    where: str
    when: str = ""  # an answer that was found in a saved notebook has no time

    def __str__(self) -> str:
        return f"{self.where}, where it passed on {self.when}" if self.when else self.where


def course_folder() -> Path:
    """Give the course folder that this notebook is in, or else the notebook's own folder."""
    return course_around(Path.cwd()) or Path.cwd()


def keep(name: str, source: str) -> None:
    """Store an answer. Each has its own file, so that two open lessons cannot lose each other's."""
    notebook = Path(os.environ.get("JPY_SESSION_NAME", "")).name
    where = notebook if notebook.endswith(".ipynb") else "a notebook"
    answer = Answer(source, where, f"{datetime.now():%Y-%m-%d at %H:%M}")
    folder = course_folder() / FOLDER
    folder.mkdir(exist_ok=True)
    write_over(folder / f"{name}.json", json.dumps(asdict(answer), indent=1).encode())


def kept(name: str) -> Answer | None:
    """Read an answer, if one is stored."""
    path = course_folder() / FOLDER / f"{name}.json"
    if not path.exists():
        return None
    with suppress(OSError, ValueError, TypeError):
        return Answer(**json.loads(path.read_bytes()))
    print(f"The kept copy of {name} is damaged. Run its check again.")
    return None

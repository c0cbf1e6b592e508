"""A handed-out folder, with notes and checked answers in some of its lessons."""

import os
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from ecm_lite.course.exercises.exercise import all_exercises
from ecm_lite.course.handout.launcher import main
from freezing.files import write_zip

WORKED_ON = "0[2-6]_*.ipynb"  # the lessons whose answers lesson 07 collects
NOTE = "My note on this lesson."


def _work_through(path: Path, shell: InteractiveShell) -> None:
    """Type in each solution and pass its check, which keeps the answer in the folder."""
    notebook = nbformat.read(path, 4)
    os.environ["JPY_SESSION_NAME"] = path.name
    shell.reset()
    for cell in notebook.cells:
        if cell.cell_type == "code":
            if name := cell.metadata.get("exercise"):
                cell.source = f"{all_exercises()[name].source}\ncheck({name})"
            shell.run_cell(cell.source, store_history=True).raise_error()
    notebook.cells.append(nbformat.v4.new_markdown_cell(NOTE, id="my-note"))
    nbformat.write(notebook, path)


def freeze(folder: Path) -> None:
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    with TemporaryDirectory() as temporary:
        course = Path(temporary, "course")
        main(["start", str(course), "--no-launch"])
        with chdir(course):
            for path in sorted(course.glob(WORKED_ON)):
                _work_through(path, shell)
        (course / "my notes.txt").write_text(NOTE, encoding="utf-8")
        write_zip(folder / "handout.zip", course, ["**/*"])

"""A handed-out folder, with answers and notes typed into some of its lessons."""

from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat

from ecm_lite.course.launcher import main
from freezing.files import write_zip
from freezing.lessons import solved

WORKED_ON = "0[2-6]_*.ipynb"  # the lessons whose answers lesson 07 collects
NOTE = "My note on this lesson."


def freeze(folder: Path) -> None:
    with TemporaryDirectory() as temporary:
        course = Path(temporary, "course")
        main(["start", str(course), "--no-launch"])
        for path in course.glob(WORKED_ON):
            notebook = nbformat.read(path, 4)
            for cell in notebook.cells:
                if cell.cell_type == "code":
                    cell.source = solved(cell)
            notebook.cells.append(nbformat.v4.new_markdown_cell(NOTE, id="my-note"))
            nbformat.write(notebook, path)
        (course / "my notes.txt").write_text(NOTE, encoding="utf-8")
        write_zip(folder / "handout.zip", course, ["*"])

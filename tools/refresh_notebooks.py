"""Re-execute and clean the notebooks for commit: all of them, or those named."""

import argparse
import base64
from io import BytesIO
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode
from PIL import Image

from ecm_lite.course.exercises.checker import all_exercises
from ecm_lite.course.handout.saving import drop_widget_views

NOTEBOOKS = Path(__file__).resolve().parents[1] / "notebooks"
METADATA = {
    "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def fill_exercises(notebook: NotebookNode) -> None:
    """Write the stub into each code cell, and the solution into each text cell, that names one."""
    exercises = all_exercises()
    for cell in notebook.cells:
        if name := cell.metadata.get("exercise"):
            solution = (
                "<details><summary>Solution</summary>\n\n"
                f"```python\n{exercises[name].source}\n```\n\n</details>"
            )
            cell.source = exercises[name].stub if cell.cell_type == "code" else solution


def clean(notebook: NotebookNode) -> None:
    """Drop what belongs to one run or one machine, and shrink the pictures."""
    drop_widget_views(notebook)
    notebook.metadata = nbformat.from_dict(METADATA)
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            if png := output.get("data", {}).get("image/png"):
                file = BytesIO()
                Image.open(BytesIO(base64.b64decode(png))).save(file, "png", optimize=True)
                output.data["image/png"] = base64.b64encode(file.getvalue()).decode()
                cell.metadata["mystnb"] = {"image": {"alt": output.metadata["image/png"]["alt"]}}


def refresh(path: Path) -> None:
    """Bring one notebook up to date, in place."""
    notebook = nbformat.read(path, as_version=4)
    fill_exercises(notebook)
    NotebookClient(notebook, record_timing=False, coalesce_streams=True).execute(cwd=path.parent)
    clean(notebook)
    nbformat.write(notebook, path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="*", type=Path)
    for each in parser.parse_args().notebooks or sorted(NOTEBOOKS.glob("*.ipynb")):
        print(each.name, flush=True)
        refresh(each)

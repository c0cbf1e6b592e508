"""The `ecm-lite` command: hand out the lessons and open them."""

import argparse
import os
import sys
from pathlib import Path

import nbformat

from ecm_lite.datasets import SHIPPED

LESSONS = sorted((SHIPPED / "notebooks").glob("[0-9][0-9]*.ipynb"))


def copy_lessons(folder: Path, solutions: bool = True) -> list[str]:
    """Copy the lessons that a folder lacks, and return the names of those that it already had."""
    folder.mkdir(parents=True, exist_ok=True)
    kept = []
    for lesson in LESSONS:
        notebook = nbformat.read(lesson, as_version=4)
        if not solutions:
            notebook.cells = [
                c for c in notebook.cells if "solution" not in c.metadata.get("tags", [])
            ]
        text = nbformat.writes(notebook) + "\n"
        try:
            with (folder / lesson.name).open("x", encoding="utf-8") as file:
                file.write(text)
        except FileExistsError:
            kept.append(lesson.name)
    return kept


def main(argv: list[str] | None = None) -> None:
    """Run the command line."""
    argv = sys.argv[1:] if argv is None else argv
    end = argv.index("--") if "--" in argv else len(argv)
    parser = argparse.ArgumentParser(
        "ecm-lite", description="A course on when to trust a prediction."
    )
    start = parser.add_subparsers(required=True, dest="command").add_parser(
        "start",
        help="copy the lessons to a folder and open JupyterLab",
        epilog="Files already there are kept. Options after -- go to JupyterLab: -- --port=8899",
    )
    start.add_argument("folder", nargs="?", default="ecm-course", help="default: ecm-course")
    start.add_argument("--no-launch", action="store_true", help="only copy")
    start.add_argument("--without-solutions", action="store_true", help="leave the solutions out")
    arguments = parser.parse_args(argv[:end])

    folder = Path(arguments.folder).expanduser().resolve()
    try:
        kept = copy_lessons(folder, solutions=not arguments.without_solutions)
    except OSError as error:
        parser.exit(1, f"Cannot write to {folder}: {error.strerror}. Name a folder of your own.\n")
    print(f"Copied {len(LESSONS) - len(kept)} lessons to {folder}", flush=True)
    if kept:
        print(
            "Kept these as they were. Rename one to get a fresh copy:",
            *kept,
            sep="\n  ",
            flush=True,
        )
    if not arguments.no_launch:
        # In this process, so that Ctrl+C reaches JupyterLab in the same way on every platform.
        from jupyterlab.labapp import main as jupyter_lab

        os.chdir(folder)
        jupyter_lab(
            [LESSONS[0].name, f"--LabApp.default_url=/lab/tree/{LESSONS[0].name}", *argv[end + 1 :]]
        )

"""Mark an assignment: from the submissions to the marks, the feedback and the files to upload.

See docs/marking.md.
"""

import argparse
import sqlite3
import sys
from pathlib import Path

from marking import collecting, earlier, form, returning, sandbox
from marking.exporting import export
from marking.release import Release
from marking.store import HERE
from marking.week import Week


def mark(arguments: argparse.Namespace) -> None:
    """Take in what is new, run what has not been run, and write every file again."""
    week = Week(Release(arguments.assignment))
    earlier.bring_in(week)
    with week.changing() as state:
        if arguments.gradebook:
            state["export"] = returning.read_rows(arguments.gradebook)
        is_new = arguments.gradebook or arguments.column
        if is_new and returning.platform_of(state["export"]) == "canvas":
            before = state["column"] if state["column"] in state["export"][0] else None
            chosen = arguments.column or before
            state["column"] = returning.canvas_column(state["export"], week.name, chosen)
    if arguments.folder:
        hand_ins = collecting.collect(arguments.folder, week.name, week.state["students"])
        if not hand_ins:
            raise SystemExit(f"There are no submissions in {arguments.folder}.")
        week.take(hand_ins)
    if arguments.browser:
        form.serve(week.release)
    elif week.waiting():
        week.run(sandbox.command(not arguments.unconfined), arguments.jobs)
    export(week)


def main() -> None:
    """Read the command line, and put any stop into words."""
    weeks = sorted(path.name for path in (HERE / "source").iterdir() if path.is_dir())
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("assignment", choices=weeks)
    add("folder", nargs="?", type=Path, help="new submissions, as a folder or a zip")
    add("--gradebook", type=Path, help="Canvas's gradebook export, or Moodle's grading worksheet")
    add("--column", help="the assignment's name in Canvas, if it is not like 'Week 1'")
    add("--browser", action="store_true", help="mark the written answers, and overrule marks")
    add("--jobs", type=int, default=-1, help="papers at once (default: one for each core)")
    add("--unconfined", action="store_true", help="run students' code with your own permissions")
    arguments = parser.parse_args()
    for path in filter(None, [arguments.folder, arguments.gradebook]):
        if not path.exists():
            parser.error(f"there is no {path}")
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    again = "No mark is lost. Run the same command again."
    try:
        mark(arguments)
    except KeyboardInterrupt:
        raise SystemExit(f"Stopped. {again}") from None
    except (OSError, sqlite3.OperationalError) as error:
        raise SystemExit(f"{error}. Is the disk full, or the file open? {again}") from None


if __name__ == "__main__":
    main()

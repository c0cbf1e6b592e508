"""The `ecm-lite` command: hand out the lessons and open them."""

import argparse
import os
import sys
from importlib.metadata import version
from pathlib import Path

from ecm_lite.course.handout.changes import BACKUPS, CHANGES
from ecm_lite.course.handout.folder import course_around, update
from ecm_lite.course.handout.record import RECORD, DamagedRecord, Record, lessons_in

HEADINGS = {
    "updated": "Replaced these with newer versions, as you had not changed them:",
    "merged": f"Updated these, and kept your work in them. The old files are in {BACKUPS}/:",
    "beside": "You had changed these, so yours are kept, with the newer versions beside them:",
    "kept": "Kept your work in these. Rename one to get a fresh copy:",
    "with solutions": "These already had their solutions, which remain. Use a new folder for none:",
    "news": "This page shows what changed:",
}
LAB_SETTINGS = Path(__file__).with_name("lab_settings")  # they open Markdown files rendered


def hand_out(folder: Path, arguments: argparse.Namespace) -> str:
    """Bring a folder up to date, and say what was done."""
    had_record = (folder / RECORD).exists()
    try:
        record = Record.of(folder)
    except DamagedRecord:
        if arguments.solutions is None:
            raise
        record = Record.from_lessons(folder)
    if arguments.solutions is not None:
        record.solutions = arguments.solutions
    if arguments.source:
        record.source = str(Path(arguments.source).expanduser().resolve())
    elif record.source and not Path(record.source).is_dir():
        return f"Left {folder} as it is: its lessons came from {record.source}, which is not here."
    record.lessons = arguments.lessons or record.lessons
    is_guessed = bool(lessons_in(folder)) and not had_record and not record.source
    done = update(folder, record)
    if arguments.solutions is None:  # worth saying only when it was asked for
        done.pop("with solutions", None)
    n_copied = sum(name.endswith(".ipynb") for name in done.get("copied", []))
    lists = ["\n  ".join([heading, *done[key]]) for key, heading in HEADINGS.items() if key in done]
    if is_guessed:
        lists.append(f"There was no {RECORD}. If your course uses --from, start again with it.")
    return "\n".join([f"Copied {n_copied} lessons to {folder}", *lists])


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
        epilog="Your work is kept, and the folder remembers these choices. "
        "Options after -- go to JupyterLab: -- --port=8899",
    )
    start.add_argument(
        "folder", nargs="?", help="default: the course folder that you are in, or ecm-course"
    )
    start.add_argument("--no-launch", action="store_true", help="only copy")
    for flag, wanted, words in [("--without", False, "leave out"), ("--with", True, "include")]:
        start.add_argument(
            f"{flag}-solutions",
            action="store_const",
            dest="solutions",
            const=wanted,
            help=f"{words} the solutions",
        )
    start.add_argument("--lessons", nargs="+", metavar="NN", help="such as 00 01 08b, or all")
    start.add_argument("--from", dest="source", metavar="FOLDER", help="your own edited lessons")
    arguments = parser.parse_args(argv[:end])

    folder = (
        Path(arguments.folder or course_around(Path.cwd()) or "ecm-course").expanduser().resolve()
    )
    try:
        report = hand_out(folder, arguments)
    except OSError as error:
        report = f"Cannot write to {folder}: {error.strerror}."
        if arguments.no_launch or not any(folder.glob("*.ipynb")):
            parser.exit(1, f"{report} Name a folder of your own, with free space.\n")
        report += " Its lessons open as they are, but you may not be able to save them."
    except DamagedRecord as error:
        report = str(error)
        if arguments.no_launch:
            parser.exit(1, f"{report}\n")
    except ValueError as error:
        parser.exit(1, f"{error}\n")
    except KeyboardInterrupt:
        parser.exit(130, "Stopped. Run the same command to go on.\n")
    print(report, flush=True)
    if not arguments.no_launch:
        if version("ipywidgets").startswith("7."):  # allowed for the sake of hosted notebooks
            parser.exit(1, "JupyterLab needs a newer ipywidgets. Run: pip install -U ipywidgets\n")
        # In this process, so that Ctrl+C reaches JupyterLab in the same way on every platform.
        from jupyterlab.labapp import main as jupyter_lab

        os.chdir(folder)
        first = min((path.name for path in folder.glob("*.ipynb")), default=".")
        if HEADINGS["news"] in report:
            first = CHANGES
        ours = [
            f"--LabApp.default_url=/lab/tree/{first}",
            f"--LabApp.app_settings_dir={LAB_SETTINGS}",
        ]
        jupyter_lab([first, *ours, *argv[end + 1 :]])

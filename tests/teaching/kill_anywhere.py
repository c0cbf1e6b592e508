"""Run in a course's folder: stop a command at each of its writes in turn, and run it again."""

import errno
import itertools
import os
import shutil
import sqlite3
import sys
from contextlib import suppress
from pathlib import Path


def run(arguments, stop_at=0, is_full=False):
    """Run mark.py in a copy of this process. Say whether it came to the point of stopping."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 9
    steps = itertools.count(1)

    def step():
        if next(steps) >= stop_at > 0:
            if is_full:
                raise OSError(errno.ENOSPC, "No space left on device")
            os._exit(9)

    class Connection(sqlite3.Connection):
        def execute(self, *query):
            is_write = query[0].startswith(("REPLACE", "BEGIN"))
            if is_write:
                step()
            result = super().execute(*query)
            if is_write:
                step()
            return result

    def on_event(event, details):
        if event in ("os.rename", "os.remove") or (event == "open" and "w" in (details[1] or "")):
            step()

    connect = sqlite3.connect
    sqlite3.connect = lambda *path, **options: connect(*path, **options, factory=Connection)
    sys.addaudithook(on_event)
    sys.argv, sys.stdout = ["mark.py", "--jobs=1", *arguments], open(os.devnull, "a")  # noqa: SIM115
    with suppress(SystemExit):
        mark.main()
    os._exit(9 if next(steps) > stop_at > 0 else 0)


def outcome():
    facts = sqlite3.connect("marks/marks.db").execute("SELECT * FROM facts ORDER BY key").fetchall()
    paths = [*Path("marks").glob("*.csv"), *Path("feedback").rglob("*.html")]
    typed = {path.read_bytes() for path in Path("marks").glob("aside/week*")} - {b""}
    return facts, typed, {path: path.read_bytes() for path in paths}


def restore():
    for name in ("marks", "feedback"):
        shutil.rmtree(name, ignore_errors=True)
        if Path("before", name).exists():
            shutil.copytree(Path("before", name), name)


if __name__ == "__main__":
    sys.path.insert(0, ".")
    import mark

    for name in filter(os.path.exists, ("marks", "feedback")):
        shutil.copytree(name, Path("before", name))
    run(sys.argv[1:])
    expected, n_points = outcome(), 0
    for is_full in (False, True):
        for point in itertools.count(1):
            restore()
            if not run(sys.argv[1:], point, is_full):
                break
            run(sys.argv[1:])
            assert outcome() == expected, (point, is_full)
            n_points += 1
    print(n_points)

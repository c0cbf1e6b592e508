"""Store what a release makes, for tests/release to open with today's code.

Run it with that release's checkout, and today's locked libraries:
    PYTHONPATH=CHECKOUT uv run --group marking tools/freeze_release.py tests/release/COMMIT
"""

import argparse
from importlib import import_module
from pathlib import Path

PARTS = ["models", "handout", "marking"]  # the modules of tools/freezing

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for part in arguments.only:
        import_module(f"freezing.{part}").freeze(arguments.folder)

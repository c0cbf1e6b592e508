"""Run the UCI grid. Rows already in the output are kept, so an interrupted run resumes."""

import argparse
from importlib.util import find_spec
from pathlib import Path

from ecm_lite.evaluation import grid
from ecm_lite.evaluation.peers import OPTIONAL


def main() -> None:
    """Read the command line and run the grid."""
    parser = argparse.ArgumentParser("python -m ecm_lite.evaluation", description=__doc__)
    parser.add_argument("--output", type=Path, default=grid.RESULTS, help="the CSV file to fill")
    parser.add_argument(
        "--n-jobs", type=int, default=-1, help="splits at once (default: all cores)"
    )
    for name in ("DATASETS", "REGRESSORS", "TASKS", "METHODS"):
        choices = getattr(grid, name)
        parser.add_argument(f"--{name.lower()}", nargs="+", choices=choices, default=choices)
    arguments = parser.parse_args()
    if missing := [name for name in OPTIONAL if name in arguments.methods and not find_spec(name)]:
        parser.error(
            f"Cannot import {missing}. Use `uv run --group benchmark`, or other --methods."
        )
    try:
        grid.run_grid(**vars(arguments))
    except ValueError as error:
        parser.exit(1, f"{error}\n")
    except KeyboardInterrupt:
        parser.exit(130, "Stopped. Run the same command to resume.\n")


if __name__ == "__main__":
    main()

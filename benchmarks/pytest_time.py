"""Time the README's test command against the lessons alone, on an idle machine."""

import subprocess
import sys
from pathlib import Path

from timing import seconds

ROOT = Path(__file__).resolve().parents[1]


def time_pytest(*arguments: str) -> float:
    """Run `pytest --nbval` once, and stop if a test fails."""
    command = [sys.executable, "-m", "pytest", "--nbval", "--quiet", *arguments]
    return seconds(lambda: subprocess.run(command, cwd=ROOT, check=True), repeats=1)


if __name__ == "__main__":
    time_pytest("--collect-only", "-qq")  # so that neither side compiles the imports
    lessons = time_pytest("notebooks")
    everything = time_pytest()
    print(f"{everything / lessons:.2f}x; {everything:.0f} s against {lessons:.0f} s")

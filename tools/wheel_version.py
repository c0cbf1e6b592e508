"""The package's version, which the build reads: 0.2.DATE.TIME of the last change to its files.

pip skips a wheel whose version is already installed. File times rise with every correction,
committed or not, and need no git. The time of the build would not do: an installer may ask for
the version twice, and must get the same answer.
"""

import time
import tomllib
from datetime import UTC, datetime
from pathlib import Path

SERIES = "0.2"
ROOT = Path(__file__).resolve().parents[1]


def shipped_paths(root: Path) -> list[Path]:
    """List what goes into the wheel. A folder is listed too, as its time shows a deletion."""
    settings = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))
    wheel = settings["tool"]["hatch"]["build"]["targets"]["wheel"]
    paths = []
    for name in ["pyproject.toml", *wheel["packages"], *wheel["force-include"]]:
        paths += [root / name, *(root / name).rglob("*")]
    return [path for path in paths if "__pycache__" not in path.parts]


def version(root: Path = ROOT) -> str:
    """Give the version, such as 0.2.20270105.93000 for 09:30:00 UTC on 5 January 2027."""
    statuses = [path.lstat() for path in shipped_paths(root)]
    # A copied file can keep an old st_mtime, but it gets a new st_ctime.
    times = [each for status in statuses for each in (status.st_mtime, status.st_ctime)]
    # A file dated well ahead, as from a zip made in another time zone, would hide later changes.
    limit = time.time() + 60
    latest = max((each for each in times if each <= limit), default=min(times))
    moment = datetime.fromtimestamp(latest, UTC)
    return f"{SERIES}.{moment:%Y%m%d}.{int(f'{moment:%H%M%S}')}"

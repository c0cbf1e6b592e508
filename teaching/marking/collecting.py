"""From a folder, or the zip that Canvas or Moodle gives, to one hand-in for each student."""

import re
import unicodedata
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import partial
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple
from zipfile import BadZipFile, ZipFile

from marking.store import digest

MAX_FILE, MAX_TOTAL, MAX_FILES = 25_000_000, 2_000_000_000, 20_000  # unpacked
CANVAS = re.compile(r"(?:^|/)(?P<name>[^/]*?)_(?:LATE_)?(?P<id>\d+)_(?:\d+_|text\.|link\.)[^/]*$")
MOODLE = re.compile(r"(?:^|/)(?P<name>[^/]*)_(?P<id>\d+)_assignsubmission_")
NOTEBOOK = re.compile(r"(?i)\.ipynb(\.txt|\.json)?$")  # a browser may add to the name
UNREADABLE = (BadZipFile, EOFError, NotImplementedError, OSError, RuntimeError, zlib.error)


class File(NamedTuple):
    """A file that is read only if it is needed."""

    path: str
    size: int
    stamp: Any  # it differs when the file is handed in again
    read: Callable[[], bytes]

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name

    def content(self) -> bytes:
        if self.size > MAX_FILE:
            raise ValueError(f"too large: {self.name} is over {MAX_FILE / 1e6:.0f} MB")
        return self.read()


@dataclass
class HandIn:
    """One student's files, and what their platform calls them."""

    platform: str
    id: str
    name: str
    files: list[File] = field(default_factory=list)

    @property
    def mark(self) -> str:
        """Tell this hand-in from a later one, even of the same notebook."""
        return digest(repr([(each.path, each.stamp) for each in self.files]))

    @property
    def returned(self) -> str:
        """The file under whose name the platform returns the feedback."""
        best = max(self.files, key=lambda e: (bool(NOTEBOOK.search(e.path)), e.path[-4:] == ".zip"))
        return best.path

    def notebook(self, week: str) -> tuple[str, str]:
        """Give the notebook to mark, and name any others. A ValueError says why there is none."""
        files = list(self.files)
        try:
            for each in self.files:
                if each.path.lower().endswith(".zip"):
                    files += _in_zip(BytesIO(each.content()))
            notebooks = [each for each in files if NOTEBOOK.search(each.path)]
            if sum(min(each.size, MAX_FILE) for each in notebooks) > 4 * MAX_FILE:
                raise ValueError(
                    f"too large: the notebooks are over {MAX_FILE / 25e4:.0f} MB in all"
                )
            for pattern in (rf"{week}[^/]*$", ""):
                chosen = [each for each in notebooks if re.search(f"(?i){pattern}", each.path)]
                if len(contents := {each.content() for each in chosen}) == 1:
                    others = ", ".join(each.name for each in notebooks if each not in chosen)
                    text = contents.pop().decode("utf-8-sig", errors="replace")
                    return text, others and f"not marked: {others}"
        except UNREADABLE as error:
            raise ValueError(f"no notebook: a file cannot be unpacked ({error})") from error
        names = ", ".join(each.name for each in notebooks or files)[:300] or "nothing"
        raise ValueError(
            f"several notebooks: {names}" if notebooks else f"no notebook: handed in {names}"
        )


def safe_name(name: str) -> str:
    """Make a folder's name that Windows keeps, and that Excel does not run. Letters keep marks."""
    letters = unicodedata.normalize("NFC", name)
    kept = (e if unicodedata.category(e)[0] in "LMN" or e in "_.-" else "_" for e in letters)
    reserved = r"(?i)^[-.]|\.$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))"
    return re.sub(reserved, "_", "".join(kept)[:80]) or "_"


def collect(source: Path, week: str, known: Collection[str]) -> list[HandIn]:
    """Sort the files of a folder or a zip by student, and name each file that has none."""
    try:
        files = _in_folder(source) if source.is_dir() else _in_zip(source)
    except UNREADABLE:
        raise SystemExit(f"{source} is no folder, and no whole zip. Download it again.") from None
    if len(files) > MAX_FILES or sum(min(each.size, MAX_FILE) for each in files) > MAX_TOTAL:
        limits = f"{MAX_FILES:,} files and {MAX_TOTAL / 1e9:.0f} GB"
        raise SystemExit(f"{source.name} is too large. The limit is {limits}. Mark it in parts.")
    files = [each._replace(stamp=(source.name, each.stamp)) for each in files]
    if any(MOODLE.search(each.path) for each in files):
        return _by_platform("moodle", MOODLE, files)
    if 2 * sum(bool(CANVAS.search(each.path)) for each in files) > len(files):
        return _by_platform("canvas", CANVAS, files)
    if source.is_dir():
        folders = [e.name for e in source.iterdir() if e.is_dir() and _counts(e.name)]
        return _by_name(files, week, 0, folders)
    return _by_name(files, week, _wrappers(files, source.stem, week, known), [])


def _counts(path: str) -> bool:
    return not any(part.startswith((".", "__MACOSX")) for part in path.split("/"))


def _in_folder(folder: Path) -> list[File]:
    paths = {each.relative_to(folder).as_posix(): each for each in sorted(folder.rglob("*"))}
    stats = {name: path.stat() for name, path in paths.items() if path.is_file() and _counts(name)}
    return [File(n, e.st_size, e.st_mtime_ns, paths[n].read_bytes) for n, e in stats.items()]


def _in_zip(source: Any) -> list[File]:
    """List a zip. Nothing is unpacked to disk, so no name in it can choose where a file goes."""
    archive = ZipFile(source)
    paths = [(entry.filename.replace("\\", "/"), entry) for entry in archive.infolist()]
    return [
        File(path, entry.file_size, (entry.date_time, entry.CRC), partial(archive.read, entry))
        for path, entry in paths
        if not path.endswith("/") and _counts(path)
    ]


def _by_platform(platform: str, pattern: re.Pattern[str], files: list[File]) -> list[HandIn]:
    found: dict[str, HandIn] = {}
    for each in files:
        if match := pattern.search(each.path):
            hand_in = HandIn(platform, match["id"], match["name"])
            found.setdefault(hand_in.id, hand_in).files.append(each)
        else:
            print(f"Skipped {each.path}: its name shows no student.")
    return list(found.values())


def _stem(name: str) -> str:
    return re.sub(r"(?i)\.zip$", "", NOTEBOOK.sub("", name))


def _names_nobody(name: str, week: str) -> bool:
    return bool(re.fullmatch(rf"(?i)(copy of )?{week}[\W\d]*", _stem(name)))


def _wrappers(files: list[File], zip_name: str, week: str, known: Collection[str]) -> int:
    """Count the folders around all the students. The last such folder may be one student's own."""
    paths = [each.path.split("/") for each in files if _stem(each.path) != each.path]
    depth = 0
    while len({tuple(path[: depth + 1]) for path in paths}) == 1 and len(paths[0]) > depth + 1:
        folder, inside = paths[0][depth], {path[depth + 1] for path in paths}
        if safe_name(folder) in known:
            break
        if folder != zip_name and not _names_nobody(folder, week):
            if any(_names_nobody(name, week) for name in inside):
                break
            name = _stem(min(inside))
            if len(inside) == 1 and len(paths[0]) == depth + 2 and safe_name(name) not in known:
                cure = "Unpack the zip, and give a folder that holds STUDENT.ipynb."
                raise SystemExit(f"Is the student {folder} or {name}? {cure}")
        depth += 1
    return depth


def _by_name(files: list[File], week: str, depth: int, folders: list[str]) -> list[HandIn]:
    entries: dict[str, list[File]] = defaultdict(list, {folder: [] for folder in folders})
    for each in files:
        entry, *rest = each.path.split("/")[depth:] or [each.name]
        if not rest and _stem(entry) == entry:
            print(f"Skipped {each.path}: not a notebook.")
        elif _names_nobody(entry, week):
            print(f"Skipped {each.path}: its name shows no student.")
        else:
            entries[entry].append(each)
    counts = Counter(safe_name(_stem(entry)).casefold() for entry in entries)
    if repeated := [name for name, count in counts.items() if count > 1]:
        raise SystemExit(f"Two submissions are named {repeated[0]}. Rename or remove one.")
    return [HandIn("", safe_name(_stem(e)), _stem(e), own) for e, own in entries.items()]


def student_of(
    hand_in: HandIn, week: str, email: str, has_twin: bool, known: dict[str, str]
) -> str:
    """Give the name under which we file a student in every week, and remember it in `known`.

    Canvas has one number for each user. Moodle's number changes with the assignment, so there we
    also go by the email address, or else by the full name if nobody else has it.
    """
    if hand_in.platform != "moodle":
        return known.get(f"{hand_in.platform} {hand_in.id}", hand_in.id)
    aliases = [f"{week} {hand_in.id}"] + [f"email {email.casefold()}"] * bool(email)
    by_name = f"name {hand_in.name}"
    with_email = {student for alias, student in known.items() if alias.startswith("email ")}
    in_this_week = {student for alias, student in known.items() if alias.startswith(f"{week} ")}
    is_another = known.get(by_name) in in_this_week | (with_email if email else set())
    if not has_twin and not is_another:
        aliases.append(by_name)
    new = safe_name(
        email or (hand_in.name if by_name in aliases else f"{hand_in.name}_{hand_in.id}")
    )
    student = next((known[alias] for alias in aliases if alias in known), new)
    known.update(dict.fromkeys(aliases, student))
    return student

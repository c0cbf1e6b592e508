"""Write a frozen release's files: small, and with no path of this machine in them."""

import json
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

import nbformat

from ecm_lite.datasets import SHIPPED


def write_json(path: Path, record: Any, indent: int | None = 1) -> None:
    path.write_text(json.dumps(record, indent=indent) + "\n", encoding="utf-8")


def write_zip(path: Path, folder: Path, patterns: list[str]) -> None:
    """Pack the files of a folder that match any of the patterns."""
    files = {file for pattern in patterns for file in folder.glob(pattern) if file.is_file()}
    places = [SHIPPED, Path(sys.prefix), Path(tempfile.gettempdir())]
    with zipfile.ZipFile(path, "w") as archive:
        for file in sorted(files):
            content = _lightened(file) if file.suffix == ".ipynb" else file.read_bytes()
            if any(f"{place}/".encode() in content for place in places):
                raise ValueError(f"{file} holds a path of this machine.")
            entry = zipfile.ZipInfo(file.relative_to(folder).as_posix())
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED, compresslevel=9)


def _lightened(path: Path) -> bytes:
    """Drop a notebook's pictures and tracebacks. Its cells, text and error messages stay."""
    notebook = nbformat.read(path, 4)
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            for kind in ("image/png", "image/jpeg"):
                output.get("data", {}).pop(kind, None)
            if output.output_type == "error":
                output.traceback = [f"{output.ename}: {output.evalue}"]
    return (nbformat.writes(notebook) + "\n").encode()

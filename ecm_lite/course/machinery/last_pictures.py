"""Pass each explorer's last picture from its kernel to the server that saves the notebook."""

import json
import os
import time
from base64 import b64decode, b64encode
from contextlib import suppress
from pathlib import Path

from jupyter_core.paths import jupyter_runtime_dir

A_WEEK = 7 * 24 * 3600


def _folder() -> Path:
    return Path(jupyter_runtime_dir(), "ecm-lite")


def leave(widget_id: str, png: bytes, alt: str, text: str) -> None:
    """Store a widget's picture, if this kernel belongs to a Jupyter server."""
    if "JPY_SESSION_NAME" in os.environ:
        with suppress(OSError):  # the slider must still work on a full disk
            _folder().mkdir(parents=True, exist_ok=True)
            (_folder() / widget_id).write_text(json.dumps([b64encode(png).decode(), alt, text]))


def last(widget_id: str) -> tuple[bytes, str, str] | None:
    """Give what was stored, if the widget has been moved."""
    with suppress(OSError, ValueError):
        png, alt, text = json.loads((_folder() / Path(widget_id).name).read_text())
        return b64decode(png), alt, text
    return None


def forget_old() -> None:
    """Delete the pictures of kernels that ended long ago."""
    for path in _folder().glob("*"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > A_WEEK:
                path.unlink()

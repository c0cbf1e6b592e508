"""Write a recording as HTML, which player.js brings to life."""

import json
from hashlib import sha256
from html import escape
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_output

from playback.recording import Dial, Recording

PLAYER = [Path(__file__).with_name(name) for name in ("player.js", "player.css")]


def _control(dial: Dial) -> str:
    label, now = escape(dial.label), escape(dial.names[dial.start])
    if dial.is_menu:
        options = "".join(
            f'<option value="{i}"{" selected" * (i == dial.start)}>{escape(name)}</option>'
            for i, name in enumerate(dial.names)
        )
        return f'<label><span>{label}</span><select aria-label="{label}">{options}</select></label>'
    # The slider counts positions, because the values need not be evenly spaced.
    return (
        f'<label><span>{label}</span><input type="range" aria-label="{label}" min="0" '
        f'max="{len(dial.names) - 1}" value="{dial.start}" aria-valuetext="{now}">'
        f'<b aria-hidden="true">{now}</b></label>'
    )


def publish(recording: Recording, folder: Path, address: str) -> str:
    """Write the pictures into `folder`, and give the HTML of a page that finds it at `address`."""
    folder.mkdir(parents=True, exist_ok=True)
    frames = {}
    for setting, (picture, text) in recording.frames.items():
        name = f"{sha256(picture).hexdigest()[:16]}.webp"  # equal pictures share a file
        (folder / name).write_bytes(picture)
        frames[setting] = f"{address}/{name}", text
    source, text = frames[tuple(dial.start for dial in recording.dials)]
    data = {
        "names": [dial.names for dial in recording.dials],
        "frames": [[setting, *frame] for setting, frame in frames.items()],
    }
    inert = json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", r"\u003c")
    (width, height), alt = recording.size, escape(recording.alt)
    return (
        '<div class="explorer" data-prevent-swipe>'
        f'<img src="{source}" alt="{alt}" width="{width}" height="{height}">'
        f'<form autocomplete="off">{"".join(map(_control, recording.dials))}</form>'
        f'<div role="status">{escape(text)}</div>'
        f'<script type="application/json">{inert}</script></div>'
    )


def put_players(notebook: NotebookNode, players: list[str]) -> None:
    """Put each player in place of the stored picture of the cell that it was recorded from."""
    cells = [cell for cell in notebook.cells if "grid" in cell.metadata]
    for cell, html in zip(cells, players, strict=True):
        cell.outputs[-1:] = [new_output("display_data", {"text/html": html})]

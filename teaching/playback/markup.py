"""Write recordings and pictures as HTML. player.js brings a recording to life."""

import json
from dataclasses import dataclass
from hashlib import sha256
from html import escape
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_output

from playback.recording import Dial, Picture, Recording

PLAYER = [Path(__file__).with_name(name) for name in ("player.js", "player.css")]
NARROW = "(max-width: 40em)"


@dataclass
class Gallery:
    """A folder of pictures, and the address at which the pages find it."""

    folder: Path
    address: str

    def add(self, picture: Picture) -> str:
        """Write a picture, and give its address. Equal pictures share a file."""
        self.folder.mkdir(parents=True, exist_ok=True)
        name = f"{sha256(picture.content).hexdigest()[:16]}.webp"
        (self.folder / name).write_bytes(picture.content)
        return f"{self.address}/{name}"

    def html(self, wide: Picture, narrow: Picture | None, alt: str) -> str:
        """Give the HTML of a picture. A narrow screen fetches only the narrow one."""
        image = f'<img src="{self.add(wide)}" alt="{escape(alt)}" {_size(wide)}>'
        if narrow is None:
            return image
        source = f'<source media="{NARROW}" srcset="{self.add(narrow)}" {_size(narrow)}>'
        return f"<picture>{source}{image}</picture>"


def _size(picture: Picture) -> str:
    return 'width="{}" height="{}"'.format(*picture.size)


def _control(dial: Dial) -> str:
    label, now = escape(dial.label), escape(dial.names[dial.start])
    if dial.is_menu:
        options = "".join(
            f'<option value="{i}"{" selected" * (i == dial.start)}>{escape(name)}</option>'
            for i, name in enumerate(dial.names)
        )
        return f'<label><span>{label}</span><select aria-label="{label}">{options}</select></label>'
    # A slider counts positions, so that every part of its track has a frame.
    return (
        f'<label><span>{label}</span><input type="range" aria-label="{label}" min="0" '
        f'max="{len(dial.names) - 1}" value="{dial.start}" aria-valuetext="{now}">'
        f'<b aria-hidden="true">{now}</b></label>'
    )


def _form(dials: list[Dial]) -> str:
    """Write the controls. Two handles of one slider stay together, one above the other."""
    groups = dict.fromkeys((dial.control for dial in dials), "")
    for dial in dials:
        groups[dial.control] += _control(dial)
    boxes = "".join(f"<div>{group}</div>" for group in groups.values())
    return f'<form autocomplete="off">{boxes}</form>'


def publish(recording: Recording, gallery: Gallery) -> str:
    """Write a recording's pictures, and give the HTML of its player."""
    dials = [{"names": dial.names, "start": dial.start} for dial in recording.dials]
    frames = [
        [setting, gallery.add(frame.wide), frame.narrow and gallery.add(frame.narrow), frame.text]
        for setting, frame in recording.frames.items()
    ]
    data = json.dumps({"dials": dials, "frames": frames}, ensure_ascii=False, separators=(",", ":"))
    inert = data.replace("<", r"\u003c")
    first = recording.frames[tuple(dial.start for dial in recording.dials)]
    return (
        '<div class="explorer" data-prevent-swipe>'
        f"{gallery.html(first.wide, first.narrow, recording.alt)}{_form(recording.dials)}"
        f'<div role="status">{escape(first.text)}</div>'
        f'<script type="application/json">{inert}</script></div>'
    )


def put_players(notebook: NotebookNode, recordings: dict[int, Recording], gallery: Gallery) -> None:
    """Put a player in place of the stored picture of each cell that was recorded."""
    for number, recording in recordings.items():
        player = new_output("display_data", {"text/html": publish(recording, gallery)})
        notebook.cells[number].outputs[-1:] = [player]

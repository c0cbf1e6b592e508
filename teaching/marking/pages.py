"""A student's feedback. What a student or an instructor typed is always shown as text."""

import re
from html import escape
from typing import Any

PICTURE = re.compile(r"(?:!\[[^\]\n]*\]\()?(data:image/[\w+.-]+;base64,[\w+/=]+)\)?")
STYLE = """
body { font: 16px/1.4 sans-serif; margin: 1em auto; padding: 0 1em; max-width: 75em; }
main { display: grid; grid-template-columns: 1fr 2fr; gap: 2em; align-items: start; }
aside { position: sticky; top: 0; max-height: 100vh; overflow: auto; }
form { border-top: 1px solid #888; padding: .5em 0; min-width: 0; }
textarea { width: 100%; font: inherit; }
img { max-width: 100%; max-height: 300px; }
td, th { padding: 2px 6px; text-align: left; }
"""


def page(title: str, blocks: list[str]) -> str:
    """Join some HTML into a page."""
    head = f'<!DOCTYPE html><html lang="en"><meta charset="utf-8"><title>{escape(title)}</title>'
    return "\n".join([f"{head}<style>{STYLE}</style>", *blocks])


def shown(text: str, font: str = "inherit") -> str:
    """Show text as it was typed, with its pictures. On one line, it is the same in a notebook."""
    parts = PICTURE.split(text.encode(errors="replace").decode())
    for i, part in enumerate(parts):
        words = re.sub(r"[\n\r$\\`]", lambda letter: f"&#{ord(letter[0])};", escape(part))
        parts[i] = f'<img alt="A picture by the student" src="{part}">' if i % 2 else words
    style = f"font-family:{font};white-space:pre-wrap;overflow-wrap:anywhere"
    return f'<pre style="{style}">{"".join(parts)}</pre>' if text else ""


def plots(cells: list[dict[str, Any]]) -> str:
    """Show what some cells drew."""
    pictures = ["".join(each.split()) for cell in cells for each in cell["pictures"]]
    return shown(" ".join(f"data:image/png;base64,{each}" for each in pictures))


def feedback(week: str, points: dict[str, float], result: Any) -> list[str]:
    """Give the marks with their reasons, and then the student's work with its output."""
    lines = [f"Total: {result.total:g} of {sum(points.values()):g}."]
    if result.to_mark:
        lines.append("Your written answers are not all marked yet.")
    if result.problem:
        lines.append(f"Please see your instructor if this cost you marks: {result.problem}.")
    for name, (mark, reason) in result.overruled.items():
        lines.append(f"Your instructor set {name} to {mark:g}. {reason}")
    blocks = [f"<h1>{escape(week)}</h1>", shown("\n".join(lines))]
    for name, most in points.items():
        blocks.append(f"<h3>{escape(name)}: {result.scores[name]:g} of {most:g}</h3>")
        blocks.append(shown(result.answers.get(name) or result.run.get("notes", {}).get(name, "")))
        if comment := result.written.get(name, (None, ""))[1]:
            blocks.append(shown(f"Comment: {comment}"))
    blocks.append("<h2>Your work, as it was run</h2>")
    for cell in result.run.get("cells", []):
        font = "monospace" if cell["kind"] == "code" else "inherit"
        blocks += ["<hr>", shown(cell["source"], font), shown(cell["text"], font), plots([cell])]
    return list(filter(None, blocks))

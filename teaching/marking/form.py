"""The pages on which the instructor marks and overrules. Each key press goes to the store.

nbgrader's own form shows a student's text as live HTML, and goes student by student.
"""

import secrets
import sqlite3
import webbrowser
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, unquote

import mistune

from marking.pages import feedback, page, plots, shown
from marking.release import Release
from marking.store import digest
from marking.week import Entry, Week

SCRIPT = """
let queue = Promise.resolve();
const say = (form, text) => form.querySelector("output").value = text;
addEventListener("submit", event => event.preventDefault());
addEventListener("input", ({target: {form}}) => {
  const body = new URLSearchParams(new FormData(form));
  say(form, "Saving");
  queue = queue.then(() => fetch("", {method: "POST", body})).then(reply => reply.text())
    .catch(() => "Not saved: mark.py is not running. Copy this text, and start it again.")
    .then(text => say(form, text));
});
addEventListener("beforeunload", event => {
  const outputs = [...document.querySelectorAll("output")];
  if (outputs.some(each => each.value && each.value != "Saved")) event.preventDefault();
});
"""


def _form(content: str, entry: Entry, out_of: str, label: str, **key: str) -> str:
    fields = "".join(
        f'<input type="hidden" name="{n}" value="{escape(v)}">' for n, v in key.items()
    )
    mark = "" if entry[0] is None else f"{entry[0]:g}"
    return (
        f'<form autocomplete="off">{content}{fields}<label>Mark <input name="typed" size="4" '
        f'value="{mark}"> {out_of}</label> <b><output></output></b><br><label>{label}'
        f'<textarea name="words" rows="2">\n{escape(entry[1])}</textarea></label></form>'
    )


def _link(name: str, kind: str, words: str) -> str:
    return f'<li><a href="{kind}-{quote(name, safe="")}">{escape(name)}</a>: {escape(words)}</li>'


def render(week: Week, path: str) -> list[str]:
    """Give the page of one written question, of one student, or else the list of both."""
    results, points = week.results(), week.release.points
    kind, _, name = unquote(path).partition("-")
    top = f'<p><a href=".">{escape(week.name)}</a></p><h1>{escape(name or week.name)}</h1>'
    if kind == "question" and name in week.release.written:
        rubric = mistune.create_markdown(escape=True, plugins=["table"])(week.release.rubric(name))
        forms = []
        for each in (each for each in results if each.answers[name]):
            text = shown(each.answers[name]) + plots(each.run.get("cells", []))
            title = escape(each.student) + " (overruled)" * (name in each.overruled)
            key = {"student": each.student, "question": name, "answer": digest(each.answers[name])}
            out_of = f"of {points[name]:g}"
            forms.append(
                _form(f"<h3>{title}</h3>{text}", each.written[name], out_of, "Comment", **key)
            )
        return [top, f"<main><aside>{rubric}</aside><div>", *forms, "</div></main>"]
    for each in (each for each in results if (kind, name) == ("student", each.student)):
        forms = ["<p>A mark here overrules. Delete it to go back. The adjustment is added.</p>"]
        for question in each.scores:
            key = {"student": name, "question": question, "answer": ""}
            out_of = f"of {points[question]:g}" if question in points else ""
            entry = each.overruled.get(question, (None, ""))
            forms.append(_form(f"<h3>{escape(question)}</h3>", entry, out_of, "Reason", **key))
        work = feedback(week.name, points, each)[1:]
        return [top, "<main><aside>", *forms, "</aside><div>", *work, "</div></main>"]
    counts = {name: sum(name in each.to_mark for each in results) for name in week.release.written}
    questions = [_link(name, "question", f"{count} to mark") for name, count in counts.items()]
    students = [_link(e.student, "student", f"{e.total:g} {e.problem}") for e in results]
    return [top, "<h2>Mark</h2><ul>", *questions, "</ul><h2>Overrule</h2><ul>", *students, "</ul>"]


def serve(release: Release) -> None:
    """Serve the pages to this computer, under an address that nobody can guess, until Ctrl+C."""
    secret = secrets.token_urlsafe()

    class Handler(BaseHTTPRequestHandler):
        def reply(self, text: str, kind: str) -> None:
            self.send_response(200)
            self.send_header("Content-Type", f"text/{kind}; charset=utf-8")
            self.send_header("Cache-Control", "no-store")
            policy = (
                f"default-src 'self' data:; style-src 'unsafe-inline'; script-src 'nonce-{secret}'"
            )
            self.send_header("Content-Security-Policy", policy)
            self.end_headers()
            self.wfile.write(text.encode())

        def do_GET(self) -> None:
            if not self.path.startswith(f"/{secret}/"):
                return self.send_error(404)
            blocks = render(Week(release), self.path.removeprefix(f"/{secret}/"))
            self.reply(
                page(release.week, [*blocks, f'<script nonce="{secret}">{SCRIPT}</script>']), "html"
            )

        def do_POST(self) -> None:
            if not self.path.startswith(f"/{secret}/"):
                return self.send_error(404)
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            try:
                Week(release).enter(**dict(parse_qsl(body, keep_blank_values=True)))
                self.reply("Saved", "plain")
            except (ValueError, OSError, sqlite3.Error) as error:
                self.reply(f"Not saved: {error}.", "plain")

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        address = f"http://127.0.0.1:{server.server_port}/{secret}/"
        try:
            print(f"Mark at {address}\nPress Ctrl+C when you have finished.", flush=True)
            webbrowser.open(address)
            server.serve_forever()
        except KeyboardInterrupt:
            print()

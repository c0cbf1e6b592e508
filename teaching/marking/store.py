"""The one store of papers and marks. SQLite makes each change whole, or not at all."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parents[1]
MARKS = HERE / "marks"


def digest(text: str) -> str:
    """Give a short fingerprint."""
    return sha256(text.encode(errors="replace")).hexdigest()[:20]


class Store:
    """Values that JSON can hold, under these keys.

    - ``"aliases"``: the name under which each identity from a platform is filed.
    - ``"week", week``: its `students`, the platform's `export`, and Canvas's `column`.
    - ``"paper", digest``: a notebook as it was handed in. None is ever deleted.
    - ``"run", paper, release``: what the judge found.
    - ``"written", week, student, question, answer``: a mark for that very answer, and a comment.
    - ``"overruled", week, student, question``: a mark, and its reason.
    - ``"exported", digest``: True for each table of marks that we wrote.
    """

    def __init__(self) -> None:
        MARKS.mkdir(exist_ok=True)
        self.db = sqlite3.connect(MARKS / "marks.db", timeout=60, isolation_level=None)
        self.db.execute("CREATE TABLE IF NOT EXISTS facts (key TEXT PRIMARY KEY, value TEXT)")

    def get(self, *key: str, default: Any = None) -> Any:
        row = self.db.execute("SELECT value FROM facts WHERE key = ?", [json.dumps(key)]).fetchone()
        return json.loads(row[0]) if row else default

    def put(self, *key: str, value: Any) -> None:
        self.db.execute("REPLACE INTO facts VALUES (?, ?)", [json.dumps(key), json.dumps(value)])

    @contextmanager
    def changing(self, *key: str, default: Any) -> Iterator[Any]:
        """Give a value to change. It is stored together with all else that is put meanwhile."""
        self.db.execute("BEGIN IMMEDIATE")
        with self.db:
            yield (value := self.get(*key, default=default))
            self.put(*key, value=value)

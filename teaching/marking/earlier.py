"""Bring a class of stored format 2 or 3 into the store, with what was typed but not yet entered.

Those kept the marks in nbgrader's gradebook, the papers in folders, and the rest in sheets.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any

import nbformat

from ecm_lite.course.paper import PLACEHOLDER
from marking.collecting import CANVAS
from marking.exporting import put_aside
from marking.release import from_gradebook, name_of
from marking.returning import Row, number, read_rows
from marking.store import HERE, MARKS, digest
from marking.week import ADJUSTMENT, Week

GRADES = """SELECT a.student_id, b.name, g.auto_score, g.manual_score, g.extra_credit,
    (SELECT manual_comment FROM comment c JOIN base_cell d ON d.id = c.cell_id
        WHERE c.notebook_id = s.id AND d.name = b.name)
    FROM grade g JOIN base_cell b ON b.id = g.cell_id JOIN notebook n ON n.id = b.notebook_id
    JOIN submitted_notebook s ON s.id = g.notebook_id
    JOIN submitted_assignment a ON a.id = s.assignment_id WHERE n.name = ?"""
REASON = "Corrected by your instructor."


def bring_in(week: Week) -> None:
    """Do it once, in one transaction. The old files stay, and the sheets are moved aside."""
    students = sorted(path.parent.name for path in HERE.glob(f"submitted/*/{week.name}"))
    path = MARKS / "students.json"
    memory = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    if not week.store.get("week", week.name):
        with week.changing() as state:
            old = memory.get(week.name, {})
            state |= {"export": old.get("export", []), "column": old.get("column")}
            aliases = memory.get("aliases", {}) | week.store.get("aliases", default={})
            for student in students:
                if match := CANVAS.search(student):  # format 2 filed Canvas's whole name
                    aliases.setdefault(f"canvas {match['id']}", student)
                details = old.get("students", {}).get(student, {}) | {"seen": []}
                details["file"] = details.pop("prefix", "") + f"{week.name}.ipynb"
                state["students"][student] = details
                _bring_paper(week, student, details)
            week.store.put("aliases", value=aliases)
            _bring_sheets(week, state["students"])
    for ending in ("written.csv", "written.xlsx", "written.html", "changes.csv", "changes.xlsx"):
        if (sheet := MARKS / f"{week.name}-{ending}").exists():
            put_aside(sheet)


def _cells(week: Week, student: str) -> list[Any]:
    path = HERE / "autograded" / student / week.name / f"{week.name}.ipynb"
    return nbformat.read(path, 4).cells if path.exists() else []


def _bring_paper(week: Week, student: str, details: dict[str, Any]) -> None:
    try:
        path = HERE / "submitted" / student / week.name / f"{week.name}.ipynb"
        week.release.read(text := path.read_bytes().decode("utf-8-sig", errors="replace"))
    except (OSError, ValueError) as error:
        cause = "no notebook" if isinstance(error, OSError) else str(error)
        details["problem"] = details.get("problem") or cause
        return
    details["paper"] = digest(text)
    week.store.put("paper", digest(text), value=text)
    answers, scores = week.answers(details), {}
    for owner, name, auto, mark, extra, comment in from_gradebook(GRADES, week.name):
        if owner != student:
            continue
        if name in answers:
            key = "written", week.name, student, name, digest(answers[name])
            week.store.put(*key, value=(mark, comment or ""))
        else:
            scores[name] = auto or 0.0
        if extra or (mark is not None and name not in answers):
            total = (auto or 0 if mark is None else mark) + (extra or 0)
            week.store.put("overruled", week.name, student, name, value=(total, REASON))
    if not (cells := _cells(week, student)):
        return
    outputs = {id(cell): _output(cell) for cell in cells}
    work = [cell for cell in cells if not name_of(cell)] or [
        cell for cell in cells if name_of(cell) not in week.release.points
    ]
    rows = {row["student"]: row for row in _rows(MARKS / f"{week.name}.csv")}
    run = {
        "scores": scores,
        "notes": {name_of(e): outputs[id(e)]["text"] for e in cells if name_of(e) in scores},
        "cells": [outputs[id(cell)] for cell in work],
        "problems": [],
    }
    details["problem"] = rows.get(student, {}).get("problem") or details.get("problem", "")
    week.store.put("run", details["paper"], week.release.fingerprint, value=run)


def _output(cell: Any) -> dict[str, Any]:
    outputs = cell.get("outputs", [])
    bundles = [each.get("data", {}) for each in outputs]
    texts = [each.get("text") or each.get("evalue", "") for each in outputs]
    texts += [each.get("text/plain", "") for each in bundles if "image/png" not in each]
    pictures = [each["image/png"] for each in bundles if "image/png" in each]
    text = "\n".join(filter(None, texts))
    return {"kind": cell.cell_type, "source": cell.source, "text": text, "pictures": pictures}


def _rows(path: Path) -> list[Row]:
    """Read a sheet, or a workbook of the same name if that was saved later."""
    found = list(filter(Path.exists, [path, path.with_suffix(".xlsx")]))
    return read_rows(max(found, key=lambda each: each.stat().st_mtime_ns)) if found else []


def _typed(name: str) -> Iterator[tuple[Row, Any]]:
    """Yield each filled row of a sheet, with a context that names it in any error."""

    @contextmanager
    def naming(row_number: int) -> Iterator[None]:
        try:
            yield
        except (KeyError, ValueError) as error:
            raise SystemExit(f"Row {row_number} of {name}: {error}. Nothing was changed.") from None

    for row_number, row in enumerate(_rows(MARKS / name), start=2):
        if any(row.values()):
            yield row, naming(row_number)


def _bring_sheets(week: Week, students: dict[str, Any]) -> None:
    """Enter what differs from our last copy of each sheet, and every row of the changes."""
    name, versions = week.name, {}
    for student in students:
        for cell in _cells(week, student):
            text = f"{student} {name_of(cell)} {cell.source.replace(PLACEHOLDER, '').strip()}"
            versions[f"v{sha256(text.encode()).hexdigest()[:12]}"] = student
    before = {row["version"]: row for row in _rows(MARKS / ".last" / f"{name}-written.csv")}
    for row, naming in _typed(f"{name}-written.csv"):
        with naming:
            if (version := row.get("version", "")) and version not in versions:
                continue  # it is about a replaced answer
            student, question = versions.get(version) or _named(row, students), row["question"]
            answer, old = digest(week.answers(students[student])[question]), before.get(version, {})
            mark, comment = week.store.get("written", name, student, question, answer) or (None, "")
            if number(row["mark"]) not in (None, number(old.get("mark", ""))):
                mark = row["mark"]
            if row["comment"] not in ("", old.get("comment")):
                comment = row["comment"]
            week.enter(student, question, answer, "" if mark is None else str(mark), comment)

    for row, naming in _typed(f"{name}-changes.csv"):
        with naming:
            if (question := row["question"].strip()) not in [*week.release.points, ADJUSTMENT]:
                raise ValueError(f"there is no question {question!r}")
            week.enter(_named(row, students), question, "", row["mark"], row["reason"])

    before = {row["student"]: row for row in _rows(MARKS / ".last" / f"{name}.csv")}
    for row, naming in _typed(f"{name}.csv") if before else []:
        with naming:
            old = before[student := _named(row, before)]
            edits = {
                e: row[e]
                for e in [*week.release.points, "total"]
                if number(row[e]) not in (None, float(old[e]))
            }
            if (total := edits.pop("total", None)) and not edits:
                change = (number(total) or 0) - float(old["total"])
                edits[ADJUSTMENT] = f"{float(old[ADJUSTMENT]) + change:g}"
            for question, mark in edits.items():
                week.enter(student, question, "", mark, REASON)


def _named(row: Row, students: dict[str, Any]) -> str:
    """Find a row's student, though Excel may have dropped zeros or replaced letters by ?."""
    if (text := row["student"]) in students:
        return text
    spoilt = {each: each.encode("cp1252", "replace").decode("cp1252") for each in students}
    found = [each for each in students if spoilt[each].lstrip("0") == text.strip().lstrip("0")]
    if len(found) != 1:
        raise ValueError(f"{text!r} does not name exactly one student")
    return found[0]

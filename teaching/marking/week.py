"""One assignment's class: take papers in, run them, and work out the marks from the store."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from joblib import Parallel, delayed

from marking import collecting, returning
from marking.judge import judge
from marking.release import Release
from marking.remote import OurFault
from marking.store import Store, digest

ADJUSTMENT = "adjustment"  # added to the total, such as -10 for lateness
Entry = tuple[float | None, str]  # a mark, and the words that go with it


@dataclass
class Result:
    """One student's marks, and all that they come from."""

    student: str
    details: dict[str, Any]
    run: dict[str, Any]  # empty if there is no notebook, or if it has not been run
    answers: dict[str, str]
    written: dict[str, Entry]
    overruled: dict[str, Entry]
    scores: dict[str, float]

    @property
    def total(self) -> float:
        return round(sum(self.scores.values()), 6)

    @property
    def to_mark(self) -> list[str]:
        unmarked = [name for name, (mark, _) in self.written.items() if mark is None]
        return [name for name in unmarked if self.answers[name] and name not in self.overruled]

    @property
    def is_waiting(self) -> bool:
        return "paper" in self.details and not self.run

    @property
    def problem(self) -> str:
        problems = [self.details.get("problem"), *self.run.get("problems", [])]
        return "; ".join(filter(None, [*problems, "not run yet" * self.is_waiting]))


class Week:
    """Every change is one transaction, so a run can stop at any moment."""

    def __init__(self, release: Release) -> None:
        self.name, self.release, self.store = release.week, release, Store()

    @property
    def state(self) -> dict[str, Any]:
        return self.store.get("week", self.name, default=self._new_state())

    def _new_state(self) -> dict[str, Any]:
        return {"students": {}, "export": [], "column": None}

    def changing(self) -> Any:
        return self.store.changing("week", self.name, default=self._new_state())

    def take(self, hand_ins: list[collecting.HandIn]) -> None:
        """File each hand-in. One with no notebook to mark never replaces one that has."""
        export = {returning.id_of(row): row for row in self.state["export"]}
        names = {key: returning.name_of(row) for key, row in export.items()}
        namesakes = Counter((names | {each.id: each.name for each in hand_ins}).values())
        for each in hand_ins:
            email = export.get(each.id, {}).get("Email address", "")
            with self.changing() as state:
                aliases, has_twin = self.store.get("aliases", default={}), namesakes[each.name] > 1
                student = collecting.student_of(each, self.name, email, has_twin, aliases)
                self.store.put("aliases", value=aliases)
                details = state["students"].setdefault(student, {"seen": []})
                if each.mark in details["seen"][:-1]:
                    cure = "To go back to it, give its zip or folder another name."
                    print(f"{student}: this hand-in was replaced by a later one. {cure}")
                    continue
                details["seen"] = list(dict.fromkeys([*details["seen"], each.mark]))
                self._file(student, each, details)
                if each.platform:
                    details |= {"platform": each.platform, "id": each.id, "file": each.returned}
                    details["name"] = names.get(each.id) or each.name

    def _file(self, student: str, hand_in: collecting.HandIn, details: dict[str, Any]) -> None:
        try:
            text, details["problem"] = hand_in.notebook(self.name)
            self.release.read(text)
        except ValueError as error:
            details["problem"] = f"{error}" + "; the earlier notebook is marked" * (
                "paper" in details
            )
            return
        if details.get("paper", digest(text)) != digest(text):
            print(f"{student} has handed in a new version.")
        details["paper"] = digest(text)
        self.store.put("paper", digest(text), value=text)

    def waiting(self) -> dict[str, str]:
        """Give the papers that have not been run with this release, by student."""
        papers = {name: e["paper"] for name, e in self.state["students"].items() if "paper" in e}
        return {name: paper for name, paper in papers.items() if not self._run_of(paper)}

    def _run_of(self, paper: str) -> dict[str, Any]:
        return self.store.get("run", paper, self.release.fingerprint, default={})

    def run(self, command: list[str], n_jobs: int) -> None:
        """Run the waiting papers, once the model solution has shown that the marking works."""
        release = self.release
        if release.is_todays_source():
            _, run = _attempt("", release, release.model, command)
            lost = [
                name
                for name in release.tests
                if run.get("scores", {}).get(name) != release.points[name]
            ]
            if lost:
                cause = run.get("fault") or run["notes"][lost[0]]
                raise SystemExit(
                    f"No paper was run, as the model solution fails {lost[0]}: {cause}"
                )
        waiting = self.waiting()
        texts = {student: self.store.get("paper", paper) for student, paper in waiting.items()}
        jobs = (delayed(_attempt)(name, release, text, command) for name, text in texts.items())
        for student, run in Parallel(n_jobs, return_as="generator_unordered", batch_size=1)(jobs):
            if "fault" in run:
                print(
                    f"{student} was not run, so run the command again: {run['fault']}", flush=True
                )
            else:
                self.store.put("run", waiting[student], release.fingerprint, value=run)
                print(f"Ran {student}", flush=True)

    def answers(self, details: dict[str, Any]) -> dict[str, str]:
        """Give a student's written answers."""
        text = self.store.get("paper", details.get("paper", ""))
        written = self.release.read(text).written if text else {}
        return {name: written.get(name, "") for name in self.release.written}

    def results(self) -> list[Result]:
        found, get = [], self.store.get
        for student, details in sorted(self.state["students"].items()):
            run, answers = self._run_of(details.get("paper", "")), self.answers(details)
            written = {
                name: get("written", self.name, student, name, digest(text), default=(None, ""))
                for name, text in answers.items()
            }
            scores = dict.fromkeys([*self.release.points, ADJUSTMENT], 0.0) | run.get("scores", {})
            overruled = {name: get("overruled", self.name, student, name) for name in scores}
            overruled = {name: e for name, e in overruled.items() if e and e[0] is not None}
            scores |= {name: mark or 0.0 for name, (mark, _) in (written | overruled).items()}
            found.append(Result(student, details, run, answers, written, overruled, scores))
        return found

    def enter(self, student: str, question: str, answer: str, typed: str, words: str) -> None:
        """Store a mark for the answer with this digest. With no answer, it overrules."""
        mark, most = returning.number(typed), self.release.points.get(question, 0)
        if question != ADJUSTMENT and mark is not None and not 0 <= mark <= most:
            raise ValueError(f"it needs a mark from 0 to {most:g}")
        if not answer and mark is not None and not words.strip():
            raise ValueError("it needs a reason")
        kind, tie = ("written", [answer]) if answer else ("overruled", [])
        self.store.put(kind, self.name, student, question, *tie, value=(mark, words))


def _attempt(student: str, release: Release, text: str, command: list[str]) -> tuple[str, Any]:
    try:
        return student, judge(release, text, command)
    except Exception as error:  # it is never charged to the student, and never stops the class
        return student, {"fault": str(error) if isinstance(error, OurFault) else repr(error)}

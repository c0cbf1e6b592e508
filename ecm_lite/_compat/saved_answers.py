"""Releases up to d23c9a5 kept no answers. Theirs are only in the student's saved notebooks."""

from collections.abc import Callable, Iterator

from ecm_lite.course.exercises.answers import Answer, course_folder
from ecm_lite.course.exercises.excerpts import excerpt, without_magics
from ecm_lite.course.handout.versions import typed

UNTOUCHED = '"""\n    return ...'  # an exercise as it was handed out


def saved_answers(name: str, passes: Callable[[str], object]) -> Iterator[Answer]:
    """Yield what may be an answer, from the most recently saved notebook first."""
    notebooks = [path for path in course_folder().glob("*.ipynb") if path.is_file()]
    for path in sorted(notebooks, key=lambda path: path.stat().st_mtime, reverse=True):
        content = path.read_bytes()
        if f"def {name}(".encode() in content:
            code = [text for kind, text in typed(content) if kind == "code"]
            cells = [without_magics(text) for text in code if UNTOUCHED not in text]
            if source := excerpt(name, cells, passes):
                yield Answer(source, path.name)

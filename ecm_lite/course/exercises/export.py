"""Write a student's pieces to one plain file, which runs without the course."""

import builtins
import inspect
from pathlib import Path
from textwrap import indent

from ecm_lite.course.exercises.boundary import as_array, with_arrays
from ecm_lite.course.exercises.excerpts import IMPORTS, Statement, joined, statements_of
from ecm_lite.course.exercises.exercise import PIECES, all_exercises
from ecm_lite.course.exercises.pieces import IN_USE, latest_pass
from ecm_lite.tables.writing import write_new

TEMPLATE = Path(__file__).with_name("my_ecm.py.txt")


def write_my_ecm(path: str = "my_ecm.py") -> None:
    """Write the pieces that this notebook uses to one file: yours, or else ours.

    Parameters
    ----------
    path : str, default="my_ecm.py"
        Where. No file is overwritten: if the name is taken, a number is added to it.

    Examples
    --------
    >>> write_my_ecm()  # doctest: +SKIP
    Wrote my_ecm.py. 11 of its 11 pieces are yours.
    """
    latest = {name: found[0] for name in PIECES if (found := latest_pass(name))}
    answers = {name: each for name, each in (latest | IN_USE).items() if each and name in PIECES}
    head, tail = TEMPLATE.read_text(encoding="utf-8").split("# The pieces go here.\n")
    taken = {name: each.text for each in statements_of(head + tail) for name in each.sets}
    taken |= dict.fromkeys([*PIECES, "as_array", "with_arrays", *dir(builtins)], "")
    sections = [head.strip(), inspect.getsource(as_array), inspect.getsource(with_arrays)]
    for name in PIECES:
        exercise, answer = all_exercises()[name], answers.get(name)
        source = answer.source if answer else exercise.source
        owner = f"yours, from {answer}" if answer else "the course's solution"
        code = _fitted_in(name, statements_of(source), taken)
        wrapping = f'{name} = with_arrays({name}, "{exercise.kinds}")'
        sections.append(f"# {name}: {owner}.\n{code}\n\n\n{wrapping}")
    program = "\n\n\n".join(each.strip() for each in [*sections, tail]) + "\n"

    is_current = Path(path).is_file() and Path(path).read_bytes() == program.encode()
    written = Path(path) if is_current else write_new(path, program.encode())
    print(f"Wrote {written}. {len(answers)} of its {len(PIECES)} pieces are yours.")
    if written != Path(path):
        print(f"{path} was there already, and is not changed. Rename the new file to import it.")
    for name, answer in answers.items():
        if any(_imports_the_course(each) for each in statements_of(answer.source)):
            print(f"Your {name} imports ecm_lite, so the file needs that package.")


def _imports_the_course(statement: Statement) -> bool:
    return isinstance(statement.node, IMPORTS) and " ecm_lite" in statement.text


def _fitted_in(name: str, statements: list[Statement], taken: dict[str, str]) -> str:
    """Write a piece so that it changes no name in `taken`, and add its own names to those."""
    new = [
        each
        for each in statements
        if not (isinstance(each.node, IMPORTS) and each.text in taken.values())
    ]
    names = {each: statement.text for statement in new for each in statement.sets}
    if not (names.keys() - {name}) & taken.keys():
        taken |= names
        return joined(new)
    # Two lessons may each have a `helper`. Inside a function, this one hides no other.
    body = indent(f"{joined(statements)}\n\nreturn {name}", "    ")
    return f"def make_{name}():\n{body}\n\n\n{name} = make_{name}()"

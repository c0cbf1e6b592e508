"""Bring a correction into a notebook that a student has worked in, cell by cell.

A notebook's metadata lists the cells that it was given. So the list and the cells are written in
one step, and a cell that is not on the list is the student's.
"""

from collections import Counter, defaultdict
from difflib import SequenceMatcher

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_raw_cell

from ecm_lite.course.handout.versions import GIVEN, cell_key, is_solution

BOTH = "**Two versions.** You changed this cell, and so did the course. "
YOURS_IS_BELOW = BOTH + "The new one is above, and yours is below. Keep one, and delete this note."
YOURS_IS_ABOVE = BOTH + "Yours is above, and the new one is below. Keep one, and delete this note."
REMOVED = (
    "**Your version.** You changed the next cell, and the course has removed it, or moved it to "
    "another lesson. Delete it if you do not need it."
)


def merged(student: NotebookNode, given: dict[str, str], new: NotebookNode) -> NotebookNode:
    """Give the new lesson, with each cell that the student changed or added.

    `given` has the key of each cell that the student was given, by the cell's id.
    """
    new_keys = [cell_key(cell) for cell in new.cells]
    unseen = Counter(given.values()) | Counter(new_keys)
    # The student's cells go before, in place of, or after the new cell at each place.
    before: dict[int, list[NotebookNode]] = defaultdict(list)
    after: dict[int, list[NotebookNode]] = defaultdict(list)
    instead = {}
    place = -1
    for cell in student.cells:
        key = cell_key(cell)
        is_untouched = unseen[key] > 0
        unseen[key] -= 1
        is_from_lesson = cell.get("id") in given | new.metadata[GIVEN] or _exercise(cell)
        twin = _twin(cell, given, new) if is_untouched or is_from_lesson else None
        place = place if twin is None else twin
        if is_untouched and twin is not None and key == new_keys[twin]:
            instead[twin] = new.cells[twin]
        elif is_untouched or not cell.source.strip():
            continue
        elif not is_from_lesson or (twin in instead and new_keys[place] in given.values()):
            after[place].append(cell)
        elif twin is None:
            after[place] += [new_markdown_cell(REMOVED), _harmless(cell)]
        elif new_keys[twin] in given.values():
            instead[twin] = cell
        elif _exercise(cell) or cell.cell_type != "code":  # an answer must run last, to count
            after[twin] += [new_markdown_cell(YOURS_IS_BELOW), cell]
        else:  # later cells need the new code
            before[twin] += [cell, new_markdown_cell(YOURS_IS_ABOVE)]

    cells = _with_own_ids(after[-1], "top")
    for place, cell in enumerate(new.cells):
        cells += _with_own_ids(before[place], f"before-{place}")
        if place in instead:
            cells.append(NotebookNode(instead[place], id=cell.id))
        elif new_keys[place] not in given.values() or is_solution(cell):  # else it was deleted
            cells.append(cell)
        cells += _with_own_ids(after[place], f"after-{place}")
    metadata = NotebookNode(student.metadata | {GIVEN: new.metadata[GIVEN]})
    return NotebookNode(new, cells=cells, metadata=metadata)


def _exercise(cell: NotebookNode) -> str:
    return cell.metadata.get("exercise", "")


def _harmless(cell: NotebookNode) -> NotebookNode:
    """Turn a lesson's old code into plain text, because it could overwrite the new code's names."""
    return new_raw_cell(cell.source) if cell.cell_type == "code" and not _exercise(cell) else cell


def _twin(cell: NotebookNode, given: dict[str, str], new: NotebookNode) -> int | None:
    """Find the place of the new cell that continues one of the student's."""
    places = {new.metadata[GIVEN][each.id]: place for place, each in enumerate(new.cells)}
    for key in (cell_key(cell), given.get(cell.get("id", ""))):
        if key in places:
            return places[key]
    likeness = {
        place: SequenceMatcher(None, cell.source.split(), each.source.split()).ratio()
        + (cell.source.partition("\n")[0] == each.source.partition("\n")[0]) / 2
        + (cell.get("id") == each.id) / 10
        + bool(_exercise(cell))
        for place, each in enumerate(new.cells)
        if (each.cell_type, _exercise(each)) == (cell.cell_type, _exercise(cell))
    }
    best = max(likeness, key=likeness.__getitem__, default=None)
    return best if best is not None and likeness[best] >= 0.5 else None


def _with_own_ids(cells: list[NotebookNode], where: str) -> list[NotebookNode]:
    """Give ids that no lesson uses. Leave out a note that an earlier update has put here."""
    notes = {YOURS_IS_BELOW, YOURS_IS_ABOVE, REMOVED}
    following = [each.source for each in cells[1:]] + [""]
    kept = [e for e, text in zip(cells, following, strict=False) if not {e.source, text} <= notes]
    for cell in kept:
        if cell.cell_type == "code":  # it may need a name that is gone, and must not stop Run All
            cell.metadata["tags"] = sorted({*cell.metadata.get("tags", []), "raises-exception"})
    return [NotebookNode(cell, id=f"yours-{where}-{n}") for n, cell in enumerate(kept)]

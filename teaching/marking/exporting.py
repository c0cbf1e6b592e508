"""Write the store's marks out: the table, the feedback, and the files for the platform."""

from pathlib import Path

from ecm_lite.tables.writing import as_csv, write_new, write_over
from marking import pages, returning
from marking.store import HERE, MARKS, digest
from marking.week import ADJUSTMENT, Result, Week

COLUMNS = ["student", "code", "written", "total", "out_of", "written_to_mark", "problem"]


def put_aside(path: Path) -> None:
    """Keep a sheet that someone may have typed in."""
    (folder := MARKS / "aside").mkdir(exist_ok=True)
    kept = write_new(folder / path.name, path.read_bytes())
    path.unlink()
    print(f"Moved {path.name} to {kept}. To change a mark, use --browser.")


def export(week: Week) -> None:
    """Write every file. Each is whole, or is as it was."""
    results, points = week.results(), week.release.points
    rows: list[list[object]] = [[*COLUMNS, *points, ADJUSTMENT, "overruled", "name"]]
    feedback = {}
    for each in results:
        code, written = (
            sum(map(each.scores.__getitem__, names), 0.0)
            for names in (week.release.tests, week.release.written)
        )
        rows.append(
            [each.student, code, written, each.total, sum(points.values()), len(each.to_mark)]
        )
        rows[-1] += [each.problem, *each.scores.values(), " ".join(each.overruled)]
        rows[-1] += [each.details.get("name", "")]
        feedback[each.student] = pages.feedback(week.name, points, each)
        (folder := HERE / "feedback" / each.student / week.name).mkdir(parents=True, exist_ok=True)
        write_over(
            folder / f"{week.name}.html", pages.page(week.name, feedback[each.student]).encode()
        )
        print(f"{each.student}: {each.total:g} of {sum(points.values()):g}  {each.problem}".strip())

    table, content = MARKS / f"{week.name}.csv", as_csv(rows, ",", ".")
    week.store.put("exported", digest(content.hex()), value=True)
    if table.exists() and not week.store.get("exported", digest(table.read_bytes().hex())):
        put_aside(table)
    write_over(table, content)
    print(f"Marks: {table}\nFeedback: {HERE / 'feedback'}")
    if waiting := sum(len(each.to_mark) for each in results):
        print(f"{waiting} written answers to mark. Run: python mark.py {week.name} --browser")
    _for_the_platform(week, results, feedback)


def _for_the_platform(week: Week, results: list[Result], feedback: dict[str, list[str]]) -> None:
    upload, archive = MARKS / f"{week.name}-upload.csv", MARKS / f"{week.name}-feedback.zip"
    for path in (upload, archive):  # one that is out of date must not be uploaded
        path.unlink(missing_ok=True)
    export, handed_in = week.state["export"], {each.details.get("id") for each in results}
    if not any(handed_in):
        return
    if not export:
        raise SystemExit("No files for upload. To scale the marks, pass --gradebook.")
    listed = {returning.id_of(row): returning.name_of(row) for row in export}
    if absent := [name for key, name in listed.items() if key and key not in handed_in]:
        print("Handed in nothing:", "; ".join(absent))
    shares, files, unfinished = {}, [], []
    for each in results:
        if each.details.get("id") not in listed:
            print(f"Not for upload: {each.student} is not in the platform's list.")
            continue
        if each.to_mark or each.is_waiting:
            unfinished.append(each.student)
            continue
        if each.run or each.overruled:
            shares[each.details["id"]] = each.total / sum(week.release.points.values())
        else:
            print(f"No mark for upload: {each.student}'s work could not be marked.")
        if file := returning.feedback_file(week.name, each.details["file"], feedback[each.student]):
            files.append(file)
        else:
            print(f"Canvas cannot return feedback on {each.student}'s hand-in. Send it yourself.")
    if unfinished:
        print("Not for upload, as they are not fully marked:", ", ".join(unfinished))
    try:
        write_over(upload, returning.marks_file(export, week.state["column"], shares))
    except ValueError as error:
        raise SystemExit(f"No files for upload. {error}") from None
    write_over(archive, returning.zipped(files))
    print(f"To upload: {upload} and {archive}")

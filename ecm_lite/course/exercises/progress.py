"""Show a student which exercises are solved, and which parts of the ECM are their own."""

from collections import defaultdict

from ecm_lite.course.exercises.answers import course_folder
from ecm_lite.course.exercises.exercise import all_exercises
from ecm_lite.course.exercises.pieces import latest_pass
from ecm_lite.course.pipeline import draw_pipeline

PIECES_OF_BOX = {
    "cut": ["projection_cut"],
    "rehearse": ["rehearse"],
    "label": ["label_by_rank"],
    "describe": ["scale_like", "nearest", "neighbour_weights", "m2_m3", "m4_m5_m6", "six_clues"],
    "train": ["my_ecm"],
    "assess": ["my_ecm", "level_by_vote"],
}


def show_progress() -> None:
    """Draw the method with your own pieces lit, and list the exercises that you have solved.

    Examples
    --------
    >>> show_progress()  # doctest: +SKIP
    """
    exercises = all_exercises()
    solved = {name for name in exercises if latest_pass(name)}
    lit = [box for box, names in PIECES_OF_BOX.items() if solved.issuperset(names)]
    counts = {
        box: f"yours: {len(solved.intersection(names))} of {len(names)}"
        for box, names in PIECES_OF_BOX.items()
    }
    draw_pipeline(lit, counts, "A step is lit when all its pieces are yours.")

    lessons = defaultdict(list)
    for name, exercise in exercises.items():
        lessons[exercise.solution.__module__.rpartition("lesson")[2]].append(name)
    in_folder = [each for each in lessons if any(course_folder().glob(f"{each}_*.ipynb"))]
    shown = sorted(in_folder or lessons)
    names = [name for lesson in shown for name in lessons[lesson]]
    print(f"You have solved {len(solved.intersection(names))} of {len(names)} exercises.")
    for lesson in shown:
        marks = [f"[{'x' if name in solved else ' '}] {name}" for name in lessons[lesson]]
        print(f"{lesson:<4}", *marks, sep="  ")

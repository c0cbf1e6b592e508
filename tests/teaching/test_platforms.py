"""The names and files of Canvas and Moodle, as their source code makes and reads them.

Canvas: lib/content_zipper.rb and app/models/abstract_assignment.rb.
Moodle: public/mod/assign/feedback, in offline/locallib.php and file/importziplib.php.
"""

from io import BytesIO
from zipfile import ZipFile

import pytest
from marking import collecting, returning
from marking.collecting import HandIn, collect, safe_name, student_of


def zipped(files):
    return returning.zipped(files.items())


def found_in(tmp_path, files, known=()):
    def notebook(hand_in):
        try:
            return "; ".join(filter(None, hand_in.notebook("week1")))
        except ValueError as error:
            return str(error)

    (tmp_path / "all.zip").write_bytes(zipped(files))
    return {each.id: notebook(each) for each in collect(tmp_path / "all.zip", "week1", known)}


def test_canvas(tmp_path):
    files = {
        "a_b_LATE_7_90_week1_2_3_final.ipynb": "7",
        "cd_8_91_work.zip": zipped({"x/week1.ipynb": "8", "x/.ipynb_checkpoints/a.ipynb": ""}),
        "ef_9_text.html": "",
        "gh_10_92_one.ipynb": "1",
        "gh_10_93_two.ipynb": "2",
        "2046_11_94_week1.ipynb": "11",
        "ij_12_95_work.zip": "no zip",
        "kl_13_96_week1.ipynb": bytes(collecting.MAX_FILE + 1),
    }
    assert found_in(tmp_path, files) == {
        "7": "7",
        "8": "8",
        "9": "no notebook: handed in ef_9_text.html",
        "10": "several notebooks: gh_10_92_one.ipynb, gh_10_93_two.ipynb",
        "11": "11",
        "12": "no notebook: a file cannot be unpacked (File is not a zip file)",
        "13": "too large: kl_13_96_week1.ipynb is over 25 MB",
    }


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        (["Zoë Ng_31_assignsubmission_file/a", "Al_32_assignsubmission_file_a"], ["31", "32"]),
        (["class/ann", "class/bo/week1", "__MACOSX/class/._ann"], ["ann", "bo"]),
        (["late/ann/week1"], ["ann"]),
        (["ann/week1", "ann/notes"], ["ann"]),
        (["week1/ann"], ["ann"]),
        (["all/ann"], ["ann"]),
        (["late/known"], ["known"]),
        (["known/my copy"], ["known"]),
        (["term/class/ann/week1/week1", "term/class/bo/week1/week1"], ["ann", "bo"]),
        (["all/week1"], []),
        (["ann", "week1 (2)"], ["ann"]),
    ],
)
def test_each_file_goes_to_its_student_or_is_named(tmp_path, capsys, paths, expected):
    found = found_in(tmp_path, {f"{path}.ipynb": f"<{path}>" for path in paths}, ["known"])
    assert list(found) == expected
    said = capsys.readouterr().out + "".join(found.values())
    assert all(path.split("/")[-1] in said for path in paths if "MACOSX" not in path)


def test_zips_that_are_refused(tmp_path, monkeypatch):
    with pytest.raises(SystemExit, match="Is the student late or ann"):
        found_in(tmp_path, {"late/ann.ipynb": ""})
    monkeypatch.setattr(collecting, "MAX_TOTAL", 5)
    monkeypatch.setattr(ZipFile, "read", lambda *_: pytest.fail("a file was unpacked"))
    with pytest.raises(SystemExit, match="too large"):
        found_in(tmp_path, {"ann.ipynb": "123", "bo.ipynb": "456"})
    (tmp_path / "all.zip").write_bytes(zipped({"ann.ipynb": ""})[:-9])
    with pytest.raises(SystemExit, match="no whole zip"):
        collect(tmp_path / "all.zip", "week1", [])


def test_a_moodle_student_is_the_same_in_every_week_though_the_number_is_not():
    known = {}

    def student(week, number, name, email="", has_twin=False):
        return student_of(HandIn("moodle", number, name), week, email, has_twin, known)

    assert student("week1", "1", "Zoë Ng") == student("week2", "9", "Zoë Ng", "z@x") == "Zoë_Ng"
    assert student("week3", "4", "Zoë Lee", "z@x") == "Zoë_Ng"
    twins = [student("week1", n, "Al", f"{n}@x", True) for n in "23"]
    assert (
        twins == [student("week2", f"7{n}", "Al", f"{n}@x", True) for n in "23"] == ["2_x", "3_x"]
    )
    assert student("week1", "5", "Zoë Ng") == "Zoë_Ng_5"  # a namesake who is late


def test_names_keep_their_marks():
    assert safe_name("Zoe\u0308") == "Zoë"
    assert safe_name("किरण") != safe_name("कीरण")
    assert safe_name("../[a]*") == "_.__a__"
    assert (safe_name("Al Roe Jr."), safe_name("Con")) == ("Al_Roe_Jr_", "_Con")


WORKSHEET = {"Identifier": "Participant 31", "Full name": "Al", "Grade": ""}
WORKSHEET |= {"Maximum grade": "20,00", "Grade can be changed": "Yes", "Last modified (grade)": "-"}
CANVAS = [
    {"Student": "    Points Possible", "ID": "", "Section": "", "Week 1 (7)": "50.00"},
    {"Student": "Al", "ID": "31", "Section": "A", "Week 1 (7)": ""},
    {"Student": "Bo", "ID": "32", "Section": "A", "Week 1 (7)": "EX"},
]


def test_marks_are_scaled_and_an_excusal_stays():
    moodle = returning.marks_file([WORKSHEET], None, {"31": 0.12})
    assert moodle.decode().splitlines()[1:] == ["Participant 31,2.40,now"]
    canvas = returning.marks_file(CANVAS, "Week 1 (7)", {"31": 0.12, "32": 0.5})
    assert canvas.decode().splitlines()[2:] == ["Al,31,A,6.00"]


@pytest.mark.parametrize(
    ("export", "share", "cause"),
    [
        ([WORKSHEET | {"Maximum grade": ""}], 0.5, "cannot be scaled"),
        ([WORKSHEET | {"Grade can be changed": "No"}], 0.5, "locked"),
        ([WORKSHEET], 1.05, "would skip Al"),
        ([WORKSHEET], -0.1, "would skip Al"),
        ([CANVAS[0] | {"Week 1 (7)": "0.00"}, CANVAS[1]], 0.5, "cannot be scaled"),
        (CANVAS[1:], 0.5, "cannot be scaled"),
    ],
)
def test_a_mark_that_would_not_arrive_stops_the_export(export, share, cause):
    with pytest.raises(ValueError, match=cause):
        returning.marks_file(export, "Week 1 (7)", {"31": share})


def test_feedback_opens_under_the_name_that_the_platform_gives_it():
    def returned(path):
        return returning.feedback_file("week1", path, ["<h1>Well done</h1>"])

    name, _ = returned("Al Roe Jr._31_assignsubmission_file/week1.ipynb")
    assert name.split("_", 4)[1:] == ["31", "assignsubmission", "file", "week1-feedback.html"]
    name, content = returned("2046_LATE_11_94_work_5.zip")
    assert [part for part in name.split("_") if part.isdigit()] == ["11", "94"]
    assert ZipFile(BytesIO(content)).namelist() == ["week1-feedback.html"]
    assert returned("al_9_text.html") is returned("al_9_5_essay.docx") is None

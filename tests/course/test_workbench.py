import re
import subprocess
import sys
from datetime import UTC, datetime

import nbformat
import pandas as pd
import pytest

from ecm_lite.course import capstone
from ecm_lite.course.machinery.drawing import counts
from ecm_lite.course.workbench import Workbench
from ecm_lite.datasets import SHIPPED
from ecm_lite.labels import LEVELS

NAME, CELL = r"<b>$\price$</b>", "=<b>$x$</b>"
pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("quick_jobs")]


def upload(picker, name, text):
    content = memoryview(text.encode())
    file = {"name": name, "type": "", "size": len(content), "last_modified": datetime.now(UTC)}
    if isinstance(picker.upload.value, dict):  # as the browser does it for ipywidgets 7
        picker.upload.metadata, picker.upload.data = [{"name": name}], [bytes(content)]
        picker.upload._counter += 1
    else:
        picker.upload.value = [file | {"content": content}]


@pytest.fixture
def table(data):
    X, y = data
    return pd.DataFrame({"=kind": [CELL, "plain"] * 60, "a": X[:, 0], "b": X[:, 1], NAME: y})


def counted(saved, role):
    return counts(saved.loc[saved["ecm_role"] == role, "ecm_level"].map(LEVELS.index))


def test_from_upload_to_saved_file_text_stays_text(table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table.loc[110:, NAME] = None
    bench = Workbench()
    upload(bench.first, "mine.csv", table.to_csv(index=False))
    assert bench.target.value == NAME
    bench.fit_button.click()
    assert "warnings help" in bench.result.value
    assert "=&lt;b&gt;$x$&lt;/b&gt;" in bench.new.value
    assert "<b>" not in bench.new.value

    reviews, rule = [], bench.costs.controls
    for name, cost in [("", None), (" (2)", 0.001), (" (3)", 500)]:
        if cost:
            rule["by"].value, rule["review_cost"].value = "costs", str(cost)
        bench.save_button.click()
        assert f"mine_assessed{name}.csv" in bench.saved.value
        saved = pd.read_csv(f"mine_assessed{name}.csv")
        assert counted(saved, "held out") in bench.costs.text
        assert counted(saved, "new") in bench.new.value
        reviews.append((saved["ecm_level"] != "Trusted").mean())
    assert reviews[1] > 0.5 > reviews[0] > reviews[2]  # cheap, by hand, and dear
    assert list(saved)[:4] == ["'=kind", "a", "b", NAME]
    assert set(saved["'=kind"]) == {f"'{CELL}", "plain"}

    upload(bench.second, "next.csv", table[:4].assign(ecm_risk=1).to_csv(index=False))
    assert "New rows in next.csv" in bench.new.value
    upload(bench.second, "next.csv", table[["a", "b"]].to_csv(index=False))
    assert "lacks the columns" in bench.second_notes.value
    assert ("in mine.csv" in bench.new.value, bench.save_as.value) == (True, "mine_assessed.csv")


def test_the_shipped_file_with_groups_and_a_change_that_voids_the_fit():
    bench = Workbench()
    for hint in ("Listing", "Building", "40 rows repeat", "3 rows (103, 353, 603)"):
        assert hint in bench.notes.value
    bench.left_out.value, bench.group.value = ["Listing"], "Building"
    bench.fit_button.click()
    assert "The warnings help" in bench.result.value
    bench.target.value = "Built"
    assert bench.after_fit.children == ()


def test_errors_are_shown_in_plain_words_and_a_corrected_file_is_read_again(table, tmp_path):
    bench = Workbench()
    bench.first.path.value = str(tmp_path / "<b>.csv")
    assert "There is no file at" in bench.notes.value
    assert "<b>" not in bench.notes.value
    assert bench.fit_button.disabled
    assert bench.target.options == bench.left_out.options == ()
    table[:12].to_csv(tmp_path / "few.csv", index=False)
    bench.first.path.value = str(tmp_path / "few.csv")
    bench.fit_button.click()
    assert "at least 20 rows" in bench.result.value
    bench.target.value = "=kind"
    assert "must be numbers" in bench.notes.value
    assert bench.fit_button.disabled
    table.to_csv(tmp_path / "few.csv", index=False)
    bench.first.button.click()
    bench.target.value = NAME
    assert "120 rows have a target" in bench.notes.value


def test_the_user_can_overrule_and_sees_the_result_before_a_fit():
    bench = Workbench()
    upload(bench.first, "rents.csv", "month;rent;note\n01.2024;1.067;a\n02.2024;891;b\n")
    assert "1.067 is 1.067 if" in bench.notes.value
    assert (bench.target.value, bench.fit_button.disabled) == ("rent", True)
    bench.first.overrules["decimal"].value = ","
    cells = re.findall(r"<td[^>]*>(.*?)</td>", bench.preview.value)
    assert cells[:6] == ["(text)", "(numbers)", "(text)", "01.2024", "1067", "a"]
    bench.left_out.value = ["note"]
    bench.first.button.click()  # Load, with no path
    assert (bench.job.name, bench.job.choices.left_out) == ("rents.csv", ("note",))
    bench.first.overrules["header"].value = "2"
    assert bench.target.options == ("01.2024", "1.067", "a")
    bench.first.overrules["header"].value = ""
    bench.first.overrules["types"].value = "rent"
    assert "Write types= like this" in bench.notes.value
    bench.first.overrules["types"].value = "month: number"
    bench.first.overrules["set_aside"].value = "3"
    assert bench.job.sheet.known("rent")[0]["month"].tolist() == [1.2024]
    upload(bench.first, "other.csv", "a,b\n1.5,2\n")
    assert (bench.first.overrules["decimal"].value, bench.job.X["a"].tolist()) == (None, [1.5])


def test_it_survives_an_interrupt_and_takes_costs_as_typed(table, monkeypatch):
    def interrupt():
        raise KeyboardInterrupt

    bench = Workbench()
    table[NAME] = 500_000 + 100_000 * table[NAME]
    upload(bench.first, "mine.csv", table.to_csv(index=False))
    with monkeypatch.context() as patch:
        patch.setattr(bench.job, "fit", interrupt)
        bench.fit_button.click()
    bench.fit_button.click()
    upload(bench.second, "next.csv", table[:9].to_csv(index=False))
    bench.costs.move_to(by="costs", review_cost="500,00 €", error_cost="0,02")
    assert bench.job.model().thresholds_.tolist() == [25_000, 50_000]
    assert not re.search(r"\de\+\d", bench.new.value + bench.costs.text)
    bench.costs.move_to(error_cost="0")
    assert (bench.job.rule.costs, "above 0" in bench.costs.text) == ((500, 0.02), True)
    bench.costs.move_to(error_cost="1.250")
    assert (bench.job.rule.costs, "two readings" in bench.costs.text) == ((500, 0.02), True)
    bench.left_out.value = ["b"]
    bench.fit_button.click()
    assert bench.job.model().thresholds_.tolist() == [25_000, 50_000]
    assert "Every row has a target" in bench.new.value
    assert "reason" in bench.new.value
    bench.costs.move_to(review_cost="1")
    assert "Most held-out rows are warned" in bench.result.value


def test_the_lessons_code_for_another_day_runs_as_pasted(tmp_path):
    bench = Workbench()
    bench.left_out.value, bench.group.value = ["Listing"], "Building"
    bench.fit_button.click()
    capstone.save_model(bench.job.model(), tmp_path / "rent_model.pickle")
    (tmp_path / "today.csv").write_bytes(capstone.NEW_FLATS.read_bytes())
    lesson = nbformat.read(SHIPPED / "notebooks" / "13_your_own_data.ipynb", as_version=4)
    [text] = [cell.source for cell in lesson.cells if "today.csv" in cell.source]
    [code] = re.findall(r"```python\n(.*?)```", text, re.S)
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    saved = pd.read_csv(tmp_path / "today_assessed.csv", sep=None, engine="python")
    assert saved["ecm_reason"].notna().sum() == 10

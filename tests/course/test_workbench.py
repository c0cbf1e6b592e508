from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest

from ecm_lite.course import capstone
from ecm_lite.course.workbench import Workbench

NAME, CELL = r"<b>$\price$</b>", "=<b>$x$</b>"


def upload(bench, name, text):
    content = memoryview(text.encode())
    file = {"name": name, "type": "", "size": len(content), "last_modified": datetime.now(UTC)}
    bench.upload.value = [file | {"content": content}]


@pytest.fixture
def table(data):
    X, y = data
    return pd.DataFrame({"=a": X[:, 0], "b": X[:, 1], "kind": [CELL, "plain"] * 60, NAME: y})


def test_from_upload_to_saved_file_text_stays_text(table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bench = Workbench()
    upload(bench, "mine.csv", table.to_csv(index=False))
    assert bench.target.value == NAME
    bench.fit_button.click()
    assert "warnings help" in bench.result.value
    shown = ""
    for row in bench.row.options:
        bench.row.value = row
        shown += bench.why.value
    assert "=&lt;b&gt;$x$&lt;/b&gt;" in shown
    assert "<b>" not in shown

    reviews = []
    for name, cost in [("mine_assessed.csv", "min"), ("mine_assessed (2).csv", "max")]:
        slider = bench.costs.controls["review_cost"]
        slider.value = getattr(slider, cost)
        bench.save_button.click()
        assert name in bench.saved.value
        saved = pd.read_csv(name)
        reviews.append((saved["ecm_level"] != "Trusted").mean())
    assert reviews[0] > 0.9 > 0.2 > reviews[1]
    assert list(saved)[:4] == ["'=a", "b", "kind", NAME]
    assert set(saved["kind"]) == {f"'{CELL}", "plain"}


def test_the_shipped_file_with_groups_and_a_change_that_voids_the_fit():
    bench = Workbench()
    for hint in ("Listing", "Building", "40 rows repeat", "Left out 3 rows"):
        assert hint in bench.notes.value
    bench.left_out.value, bench.group.value = ["Listing"], "Building"
    bench.fit_button.click()
    assert "The warnings help" in bench.result.value
    bench.target.value = "Built"
    assert bench.after_fit.children == ()


def test_errors_are_shown_in_plain_words(table, tmp_path):
    bench = Workbench()
    bench.path.value = str(tmp_path / "<b>.csv")
    assert "There is no file at" in bench.notes.value
    assert "<b>" not in bench.notes.value
    assert bench.fit_button.disabled
    table[:12].to_csv(tmp_path / "few.csv", index=False)
    bench.path.value = str(tmp_path / "few.csv")
    bench.fit_button.click()
    assert "at least 20 rows" in bench.result.value
    bench.target.value = "kind"
    assert "must be numbers" in bench.notes.value
    assert bench.fit_button.disabled


def test_the_verdict_tells_skill_from_chance():
    random = np.random.default_rng(0)
    risk = random.uniform(size=200)
    assert capstone.verdict(risk * random.normal(size=200), risk).startswith("The warnings help")
    by_chance = [capstone.verdict(random.normal(size=200), risk) for _ in range(20)]
    assert sum(each.startswith("No evidence") for each in by_chance) >= 17


def test_a_copy_of_the_target_and_dates_are_spotted(data):
    X, y = pd.DataFrame(data[0]), pd.Series(data[1])
    assert capstone.find_leaks(X, y)[0].startswith("No ids")
    assert "follows the target" in capstone.find_leaks(X.assign(deposit=2 * y), y)[0]
    days = pd.date_range("2024-01-01", periods=60).strftime("%d/%m/%Y").repeat(2)
    assert "looks like dates" in capstone.find_leaks(X.assign(sold=days), y)[0]

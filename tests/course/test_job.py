"""Sequences of actions on the workbench's state."""

import pickle

import numpy as np
import pandas as pd
import pytest

from ecm_lite import read_sheet
from ecm_lite.course import capstone
from ecm_lite.course.job import Job, Rule

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("quick_jobs")]


def reader(table):
    return lambda: table.to_csv(index=False).encode()


@pytest.fixture
def table(data):
    X, y = data[0].round(3), data[1].round(3)
    columns = {"id": [f"{i:04}" for i in range(120)], "Size": X[:, 0], "b": X[:, 1]}
    table = pd.DataFrame(columns | {"zip": ["0123", "4567"] * 60, "y": y})
    table.loc[[5, 50, 119], "y"], table.loc[50, "b"] = np.nan, 87
    return table


@pytest.fixture
def job(table, quick_jobs):
    job = Job()
    job.load("mine.csv", reader(table))
    job.choose(left_out=("id",))
    job.fit()
    return job


def as_text(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def test_the_file_is_the_users_table_and_says_what_is_shown(job, table, tmp_path):
    (tmp_path / "mine.csv").write_bytes(reader(table)())
    shares = []
    for rule in (Rule(), Rule(costs=(0.01, 1)), Rule((0.7, 0.8))):
        job.rule = rule
        saved = as_text(job.save(tmp_path / "out.csv"))
        assert saved[list(table)].equals(as_text(tmp_path / "mine.csv"))
        for role, shown in [("held out", job.trial()), ("new", job.new_rows())]:
            rows = saved[saved["ecm_role"] == role]
            assert rows["ecm_level"].tolist() == shown.sort_index()["level"].tolist()
        assert saved["ecm_reason"].str.endswith(".").all()
        shares.append((saved["ecm_level"] == "Trusted").mean())
    assert shares[0] > shares[2] > shares[1]
    assert saved["ecm_role"].value_counts().to_dict() == {
        "trained on": 87,
        "held out": 30,
        "new": 3,
    }
    assert "training rows. See: b is 87" in saved["ecm_reason"][50]
    assert len(job.model().rehearsal_.errors) == 117


def test_a_second_file_by_name_and_the_model_on_another_day(job, table, tmp_path):
    second = table.loc[[5, 119], ["zip", "b", "Size"]].rename(columns={"Size": " size"})
    job.rule = Rule((0.6, 0.9))
    expected = job.new_rows().loc[[7, 121], "risk"].tolist()
    job.load_second("next.csv", reader(second))  # its zips, all 4567, look like numbers
    assert job.report()["risk"].tolist() == pytest.approx(expected)
    saved = job.save(tmp_path / "next.xlsx")
    model = pickle.loads(capstone.save_model(job.model(), tmp_path / "model.pickle").read_bytes())
    again = model.assess(read_sheet(saved).features_for(model))
    assert again["level"].tolist() == pd.read_excel(saved)["ecm_level"].tolist()
    assert model.cutoffs == (0.6, 0.9)

    job.load_second("odd.csv", reader(second.assign(b=["tall", second["b"].iloc[1]])))
    assert job.report()["level"][2] == "Not trusted"
    assert job.report()["risk"][3] == pytest.approx(expected[1])
    with pytest.raises(ValueError, match=r"lacks the columns \['b'\]"):
        job.load_second("bad.csv", reader(second.drop(columns="b")))
    assert len(job.report()) == 120


def test_costs_set_thresholds_that_survive_a_retune_and_no_rule_trains(job):
    assessor = job.model().assessor_
    for costs, limit, level in [((1e-6, 1), 1e-6, "Not trusted"), ((500, 0.02), 25_000, "Trusted")]:
        job.rule = Rule(costs=costs)
        assert job.model().assessor_ is assessor
        later = job.model("trial").retune(guard=False).retune(n_neighbors=7)
        assert later.thresholds_.tolist() == [limit, 2 * limit]
        assert set(later.assess(job.features.loc[job.held_out])["level"]) == {level}
    job.rule = Rule((0.5, 0.6))
    assert job.model().assessor_ is assessor
    assert job.model().tolerance is None


def test_a_change_or_a_failure_voids_all_that_came_after(job, table, tmp_path):
    job.load_second("next.csv", reader(table))
    job.choose(target="b")
    assert (job.is_ready, job.is_fitted, job.second, len(job.y)) == (True, False, None, 120)
    with pytest.raises(ValueError, match="Fit a model first"):
        job.save(tmp_path / "out.csv")
    with pytest.raises(ValueError, match="must be numbers"):
        job.choose(target="zip")
    assert not job.is_ready
    with pytest.raises(ValueError, match="empty"):
        job.load("other.csv", bytes)
    for action in (job.fit, lambda: job.choose(target="y")):
        with pytest.raises(ValueError, match="Load a file"):
            action()
    job.load("other.csv", reader(table[:40]))
    assert (len(job.y), job.choices.left_out) == (39, ())

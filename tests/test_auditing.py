"""The audit and the report's pictures."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn.linear_model import LinearRegression

from ecm_lite import EmpiricalConfidenceRegressor, audit, plots, read_sheet, recommended
from ecm_lite.conformal import conformal_intervals
from ecm_lite.labels import as_names, error_thresholds, label_errors


def honest(seed, n=300, informative=True, tails=30):
    """A table whose risk is the expected error, and its targets."""
    random = np.random.default_rng(seed)
    risk = 5 * random.lognormal(0, 0.5 if informative else 0.001, n)
    noise = random.standard_t(tails, 20_000)
    levels = as_names(label_errors(risk, error_thresholds(risk)))
    y = risk * noise[:n] / np.abs(noise).mean()
    return pd.DataFrame({"prediction": 0.0, "level": levels, "risk": risk}), y


def test_the_table_by_hand():
    levels = ["Trusted", "Trusted", "Cautioned", "Trusted"]
    assessed = pd.DataFrame({"prediction": 10, "level": levels, "risk": [1, 2, 6, 4]}, [7, 7, 1, 0])
    table = audit(assessed.assign(shop=["b", "b", "b", None]), [11, 7, 18, 10], by="shop")
    expected = [3, 1 / 3, 2, 8, np.nan, 3, 4]
    assert table.loc["b"].iloc[:7].tolist() == pytest.approx(expected, nan_ok=True)
    assert table["rows"].tolist() == [3, 1]
    assert table["verdict"].str.startswith("Too few").all()


@pytest.mark.parametrize(("n", "months", "tails"), [(30, 1, 30), (300, 1, 2.5), (120, 4, 30)])
def test_false_alarms_are_rare_even_when_the_levels_say_nothing(n, months, tails):
    tables = (honest(seed, n, informative=False, tails=tails) for seed in range(120))
    alarms = [audit(*each, by=np.arange(n) % months)["alarm"].any() for each in tables]
    assert np.mean(alarms) <= 0.05


NOISES = {
    "normal": lambda random, n: random.normal(size=n),
    "heavy tails": lambda random, n: random.standard_t(1.5, n),
    "skewed, right on average": lambda random, n: random.lognormal(size=n) - np.exp(0.5),
    "skewed, right in the median": lambda random, n: random.lognormal(size=n) - 1,
    "mostly exact": lambda random, n: random.normal(size=n) * (random.random(n) < 0.1),
}


@pytest.mark.long
@pytest.mark.parametrize("noise", NOISES)
def test_false_alarms_and_false_leans_are_rare_with_any_noise(noise):
    random, found = np.random.default_rng(0), []
    unit = np.abs(NOISES[noise](random, 1_000_000)).mean()
    for seed, n in enumerate([12, 40, 200, 2000] * 60):
        assessed, _ = honest(seed, n, informative=False)  # the hardest case for the rank test
        found.append(audit(assessed, assessed["risk"] * NOISES[noise](random, n) / unit))
    assert pd.concat(found)["alarm"].mean() < 0.05
    assert pd.concat(found)["verdict"].str.contains("predictions are too").mean() < 0.05


@pytest.mark.parametrize("wild", [9999, -1e12])
def test_one_wild_value_neither_silences_nor_raises_the_alarm(wild):
    assessed, y = honest(0, n=60)
    assert not audit(assessed, np.r_[wild, y[1:]])["alarm"].item()
    found = audit(assessed, np.r_[wild, y[1:] + 20]).iloc[0]
    assert found["alarm"]
    assert "predictions are too low" in found["verdict"]
    assessed.loc[0, "risk"] = abs(wild)
    assert audit(assessed, y + 20)["alarm"].item()


@pytest.mark.parametrize(("n", "share"), [(30, 0.4), (300, 0.4), (300, 0.1), (2000, 0.05)])
def test_a_minority_of_badly_wrong_rows(n, share):
    for seed in range(5):
        assessed, y = honest(seed, n)
        assert audit(assessed, y + 100 * (np.arange(n) < share * n))["alarm"].item()


def test_a_lean_is_named_even_without_an_alarm():
    assessed, y = honest(0)
    for sign, side in [(1, "low"), (-1, "high")]:
        found = audit(assessed, sign * abs(y)).iloc[0]
        assert not found["alarm"]
        assert found["verdict"].endswith(f"100% of the predictions are too {side}.")


def test_risks_of_zero_and_risks_that_only_order_the_rows():
    assessed, y = honest(0)
    assert audit(assessed.assign(risk=0), y)["alarm"].item()
    assert not audit(assessed.assign(risk=0), 0 * y)["alarm"].item()
    found = audit(assessed, 100 * y, risk_is_error=False).iloc[0]
    assert not found["alarm"]
    assert "not checked" in found["verdict"]


def test_each_kind_of_failure_is_named():
    assessed, y = honest(0)
    assert audit(assessed, y)["verdict"].item() == "Warned rows have larger errors."
    is_trusted = assessed["level"] == "Trusted"
    for targets, words in [
        (6 * y, "Trusted rows err by"),
        (np.where(is_trusted, y, y / 10), "levels are upside down"),
        (np.where(is_trusted, y, y * 10), "The rows err by"),
    ]:
        found = audit(assessed, targets).iloc[0]
        assert found["alarm"]
        assert words in found["verdict"]


def test_a_useless_ecm_gets_a_remark_even_without_an_alarm():
    assessed, y = honest(0)
    assert "times the mean risk" in audit(assessed, y / 10)["verdict"].item()
    assert "100% of the rows" in audit(assessed.assign(level="Cautioned"), y)["verdict"].item()


def test_copies_of_a_row_are_no_more_evidence_if_they_are_one_group():
    copies = np.repeat(range(30), 100)
    for seed in range(5):
        assessed, y = honest(seed, n=30, informative=False)
        grouped = audit(assessed.iloc[copies], y[copies], groups=copies)
        assert grouped["verdict"].equals(audit(assessed, y)["verdict"])


@pytest.mark.parametrize("make", [EmpiricalConfidenceRegressor, recommended])
def test_a_real_ecm_with_a_small_target_after_a_join(make):
    random = np.random.default_rng(0)
    X = random.normal(size=(400, 2))
    y = pd.Series(X[:, 0] + random.normal(size=400), name="y") / 100
    assessed = make(LinearRegression()).fit(X[:200], y[:200]).assess(X[200:])
    truth = y[200:].reset_index(drop=True)
    assert not audit(assessed.join(truth), "y")["alarm"].item()
    assert audit(assessed.join(truth + 0.05), "y")["alarm"].item()


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("marks", [{}, {"sep": ";", "decimal": ","}])
def test_the_file_that_save_with_wrote(tmp_path, suffix, marks):
    assessed, y = honest(0, n=40)
    own = pd.DataFrame({"level": 3, "risk": "high", "price": y.round(2)})
    own.to_csv(tmp_path / "own.csv", index=False, **marks)
    sheet = read_sheet(tmp_path / "own.csv")
    assessed, y = assessed.set_axis(sheet.rows)[2:], y.round(2)[2:]
    older = sheet.save_with(assessed.assign(prediction=50.5), tmp_path / "older.csv")
    path = read_sheet(older).save_with(assessed, tmp_path / f"saved{suffix}")
    table = pd.read_csv(path, **marks) if suffix == ".csv" else pd.read_excel(path)
    for saved, truth in [(table, "price"), (read_sheet(path), "price")]:
        found, expected = audit(saved, truth), audit(assessed, y)
        assert found.pop("verdict").item().startswith(expected.pop("verdict").item())
        pd.testing.assert_frame_equal(found, expected)
        bounds = conformal_intervals(saved, truth, saved).to_numpy()
        assert bounds[2:] == pytest.approx(conformal_intervals(assessed, y, assessed).to_numpy())
        for draw in (plots.plot_errors_by_level, plots.plot_risk_coverage, plots.plot_calibration):
            ours, plain = Figure().subplots(1, 2)
            drawn = draw(saved, truth, ax=ours).lines[0].get_ydata()
            expected = draw(assessed, y, ax=plain).lines[0].get_ydata()
            assert list(drawn) == pytest.approx(list(expected))


def test_careless_input():
    assessed, y = honest(0)
    partly = audit(assessed, np.r_[y[:200], [np.nan] * 100])
    assert "Left out 100 rows" in partly.pop("verdict").item()
    assert partly.equals(audit(assessed[:200], y[:200]).drop(columns="verdict"))
    with pytest.raises(ValueError, match="another order"):
        audit(assessed, pd.Series(y)[::-1])
    for arguments, words in [
        ((assessed, y[1:]), "one value for each row"),
        ((assessed, y, "month"), "no column 'month'"),
        ((assessed["prediction"], y), "what ecm.assess"),
        ((assessed.assign(level="trusted"), y), "a level from"),
        ((assessed, ["x"] * 300), "one number for each row"),
    ]:
        with pytest.raises(ValueError, match=words):
            audit(*arguments)


def test_the_pictures_draw_the_data_on_the_axes_that_they_are_given():
    (assessed, y), axes = honest(0), Figure().subplots(1, 3)
    drawers = plots.plot_errors_by_level, plots.plot_risk_coverage, plots.plot_calibration
    for draw, ax in zip(drawers, axes, strict=True):
        assert draw(assessed, y, unit="$_{", ax=ax) is ax
    axes[0].figure.draw_without_rendering()  # the unit is no mathtext
    assert list(axes[0].lines[2].get_ydata()) == list(abs(y[assessed["level"] == "Not trusted"]))
    assert axes[1].lines[0].get_ydata()[-1] == pytest.approx(np.mean(y**2))
    fifths = abs(y)[np.argsort(assessed["risk"])].reshape(5, -1).mean(axis=1)
    assert list(axes[2].lines[0].get_ydata()) == pytest.approx(fifths)


def test_a_picture_in_a_script(tmp_path):
    code = """
import pandas as pd
from ecm_lite.plots import plot_calibration
table = pd.DataFrame({"prediction": 0, "level": "Trusted", "risk": range(9)})
plot_calibration(table, range(9)).figure.savefig("report.png")
"""
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    assert (tmp_path / "report.png").stat().st_size > 5000


@pytest.mark.parametrize("shift", [0, 30])
def test_a_wild_value_is_named_and_changes_no_figure_in_the_verdict(shift):
    assessed, y = honest(0)
    without = audit(assessed[1:], y[1:] + shift)["verdict"].item()
    found = audit(assessed, np.r_[1e6, y[1:] + shift])["verdict"].item()
    assert found == f"{without} Left out a wild error of 1,000,000, at position 0."

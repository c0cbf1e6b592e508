import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression

from ecm_lite import EmpiricalConfidenceRegressor
from ecm_lite.course import capstone, held_out


def test_the_verdict_tells_skill_from_chance():
    random = np.random.default_rng(0)
    risk = random.uniform(size=200)
    assessed = pd.DataFrame({"prediction": 0.0, "level": "Trusted", "risk": risk})
    y = risk * random.normal(size=200)
    assert capstone.verdict(assessed, y).startswith("The warnings help")
    warned = assessed.assign(level=np.where(risk > 0.3, "Cautioned", "Trusted"))
    assert capstone.verdict(warned, y).startswith("Most held-out rows are warned")
    by_chance = [capstone.verdict(assessed, random.normal(size=200)) for _ in range(20)]
    assert sum(each.startswith("No evidence") for each in by_chance) >= 17


def test_a_copy_of_the_target_is_spotted(data):
    X, y = pd.DataFrame(data[0]), pd.Series(data[1])
    assert capstone.find_leaks(X, y)[0].startswith("No ids")
    assert "follows the target" in capstone.find_leaks(X.assign(deposit=2 * y), y)[0]


def test_a_relative_tolerance_is_not_shown_in_the_targets_units(data):
    ecm = EmpiricalConfidenceRegressor(LinearRegression(), tolerance=("15%", "30%")).fit(*data)
    text = held_out.summary(ecm, ecm.assess(data[0]), "dB")
    assert text.endswith("Thresholds: 15% and 30% of the prediction.")

"""What lesson 14 says, held over several seeds."""

import re
from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, train_test_split

from ecm_lite import audit, recommended
from ecm_lite.course import lesson14
from ecm_lite.course.toys import small_forest

pytestmark = pytest.mark.long
DAYS = pd.read_csv(lesson14.BIKES, index_col="dteday", parse_dates=True)
Y = DAYS.pop("cnt")
X = DAYS.drop(columns="yr")


def launch(seed):
    old, held = train_test_split(X.loc["2011"].index, test_size=0.4, random_state=seed)
    return small_forest(seed).fit(X.loc[old], Y[old]), old, held


@pytest.mark.parametrize("seed", range(4))
def test_most_days_are_trusted_and_the_audit_raises_the_alarm_in_january(seed):
    model, _, held = launch(seed)
    assessed = recommended(model, prefit=True).fit(X.loc[held], Y[held]).assess(X.loc["2012"])
    found = audit(assessed, Y.loc["2012"]).iloc[0]
    assert found["share_warned"] < 0.5
    assert float(found["verdict"].split("err by ")[1].split()[0]) > 5
    assert re.search(r"9\d% of the predictions are too low", found["verdict"])
    assert "upside down" in found["verdict"]
    assert audit(assessed, Y.loc["2012"], by=assessed.index.month)["alarm"][1]


@pytest.mark.parametrize("seed", range(2))
def test_the_repairs(seed):
    model, old, _ = launch(seed)

    @cache
    def new_ecm(month):
        latest = X.index[X.index < f"2012-{month}"].difference(old)[-90:]
        return recommended(model, prefit=True).fit(X.loc[latest], Y[latest])

    @cache
    def new_model(month):
        is_past = X.index < f"2012-{month}"
        return recommended(small_forest(seed)).fit(DAYS[is_past], Y[is_past])

    def found(repair, every):
        return audit(lesson14.replay(repair, every, DAYS), Y.loc["2012-02":]).iloc[0]

    for every in (1, 3):
        same, new = found(new_ecm, every), found(new_model, every)
        assert 2000 < same["mean_risk"] < 3100
        assert same["error_trusted"] == pytest.approx(2000, rel=0.15)
        assert new["mean_error"] < same["mean_error"] / 2
        assert new["verdict"].startswith("Warned rows have larger errors.")
        assert min(same["share_warned"], new["share_warned"]) > 0.4
        assert "too low" in same["verdict"]
    assert found(new_ecm, 6)["alarm"]


def test_who_gets_the_warnings_over_ten_shuffles():
    patients, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    differences, margins, ratios, all_warned = [], [], [], []
    for seed in range(10):
        assessed = pd.concat(
            recommended(LinearRegression())
            .fit(patients.loc[train], y[train])
            .assess(patients.loc[test])
            for train, test in KFold(3, shuffle=True, random_state=seed).split(patients)
        ).sort_index()
        errors, warned = abs(assessed["prediction"] - y), assessed["level"] != "Trusted"
        ratios.append(errors[warned].mean() / errors[~warned].mean())
        all_warned.append(warned.mean())
        assert (assessed["risk"] / assessed["risk"].median()).between(0.75, 1.25).mean() > 0.5
        by_sex = errors.groupby(patients["sex"])
        assert np.ptp(by_sex.mean()) < 2 * np.hypot(*by_sex.sem())
        shares = (100 * warned).groupby(patients["sex"])
        differences.append(shares.mean()[1] - shares.mean()[2])
        margins.append(2 * np.hypot(*shares.sem()))
    assert 5 < np.mean(differences) < 10
    assert differences[0] > margins[0]  # the lesson's own shuffle
    assert np.mean(ratios) == pytest.approx(1.1, abs=0.07)
    assert min(all_warned) < 0.1 < 0.2 < max(all_warned)
    assert set(np.abs(differences) > margins) == {True, False}


def test_how_much_growth_the_audit_finds():
    random, found = np.random.default_rng(1), []
    for _ in range(4):
        a, b, c = (X.index[part] for part in np.array_split(random.permutation(365), 3))
        ecm = recommended(small_forest().fit(X.loc[a], Y[a]), prefit=True).fit(X.loc[b], Y[b])
        assessed = ecm.assess(X.loc[c])
        for growth, size in [(1, 15), (1, 60), (1.1, 60), (1.2, 60), (1.4, 15)] * 20:
            days = c[random.choice(len(c), size, replace=False)]
            found.append((growth, audit(assessed.loc[days], growth * Y[days])["alarm"].item()))
    shares = pd.DataFrame(found).groupby(0)[1].mean()
    assert shares[1] <= 0.05
    assert shares[1.1] < 0.25
    assert min(shares[1.2], shares[1.4]) > 0.75

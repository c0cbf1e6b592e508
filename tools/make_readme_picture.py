"""Write docs/lesson01.png: the first explorer of lesson 01, as it starts."""

from pathlib import Path

from sklearn.linear_model import LinearRegression

from ecm_lite import EmpiricalConfidenceRegressor
from ecm_lite.course.lesson01 import explore_settings
from ecm_lite.course.toys import gap_data, small_forest

X, y = gap_data()
models = {"Linear": LinearRegression(), "Forest": small_forest()}
ecms = {name: EmpiricalConfidenceRegressor(model).fit(X, y) for name, model in models.items()}
path = Path(__file__).resolve().parents[1] / "docs" / "lesson01.png"
path.write_bytes(explore_settings(ecms, X, y).image.png)

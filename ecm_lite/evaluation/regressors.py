"""The three regressors of the talk, as they come off the shelf."""

from typing import Any

from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

REGRESSORS = ("linear", "forest", "svr")


def make_regressor(name: str, random_state: int = 0) -> Any:
    """Build an unfitted regressor.

    Parameters
    ----------
    name : {"linear", "forest", "svr"}
        The forest has 100 trees. The SVR has its features and target standardised.
    random_state : int, default=0
        The forest's seed.

    Returns
    -------
    regressor

    Examples
    --------
    >>> make_regressor("linear")
    LinearRegression()
    """
    if name == "linear":
        return LinearRegression()
    if name == "forest":
        return RandomForestRegressor(random_state=random_state)
    if name == "svr":
        svr = make_pipeline(StandardScaler(), SVR())
        return TransformedTargetRegressor(svr, transformer=StandardScaler())
    raise ValueError(f"There is no regressor {name!r}. Choose one of: {', '.join(REGRESSORS)}.")

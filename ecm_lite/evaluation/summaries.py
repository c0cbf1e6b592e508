"""Read the stored grid and sum it up."""

import numpy as np
import pandas as pd
from scipy import stats

from ecm_lite.evaluation.grid import KEY, RESULTS


def load_results(name: str = "uci") -> pd.DataFrame:
    """Load stored results: one row for each data set, regressor, test split and method.

    Parameters
    ----------
    name : {"uci", "verdict"}, default="uci"
        The six UCI sets, or 24 more public sets.

    Examples
    --------
    >>> sorted(load_results()["regressor"].unique())
    ['forest', 'linear', 'svr']
    """
    return pd.read_csv(RESULTS.with_stem(name))


def side_by_side(results: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Give one row for each split and regressor, and one column of `measure` for each method."""
    return results.pivot(index=KEY[:-1], columns="method", values=measure)


def paired_difference(
    results: pd.DataFrame, first: str, second: str, measure: str = "skill"
) -> pd.Series:
    """Average one method's lead over another on the same splits, with a 95% t-interval.

    Splits of one data set share rows, so each data set counts as one observation. Given a single
    data set the splits are used instead, and the interval is then too narrow, if anything.

    Parameters
    ----------
    results : DataFrame
        Rows of `load_results`.
    first, second : str
        The two methods.
    measure : str, default="skill"
        The column to compare.

    Returns
    -------
    Series
        `difference` (first less second), `low` and `high`.

    Examples
    --------
    >>> paired_difference(load_results(), "ecm", "baseline").index.tolist()
    ['difference', 'low', 'high']
    """
    table = side_by_side(results, measure)
    differences = (table[first] - table[second]).dropna()
    unit = ["dataset"] if results["dataset"].nunique() > 1 else ["task", "component", "fold"]
    means = differences.groupby(unit).mean()
    margin = stats.t.ppf(0.975, len(means) - 1) * means.sem()
    return pd.Series(means.mean() + np.array([0, -margin, margin]), ["difference", "low", "high"])


def pooled_levels(results: pd.DataFrame) -> pd.DataFrame:
    """Pool one method's splits into the share and the MSE of each level, and of Warned.

    Parameters
    ----------
    results : DataFrame
        Rows of `load_results` for one method, data set and regressor, so that units agree.

    Returns
    -------
    DataFrame
        `share` and `mse`. The MSE of a level that is empty in every split is NaN.

    Examples
    --------
    >>> one = load_results().query("method == 'ecm' and dataset == 'yacht' and regressor == 'svr'")
    >>> pooled_levels(one).index.tolist()
    ['Trusted', 'Cautioned', 'Not trusted', 'Warned']
    """
    results = results.assign(share_warned=1 - results["share_trusted"])
    table = {}
    for name in ("Trusted", "Cautioned", "Not trusted", "Warned"):
        key = name.lower().replace(" ", "_")
        rows = (results[f"share_{key}"] * results["n_test"]).round()
        mse = (rows * results[f"mse_{key}"]).sum() / rows.sum() if rows.any() else np.nan
        table[name] = {"share": rows.sum() / results["n_test"].sum(), "mse": mse}
    return pd.DataFrame(table).T

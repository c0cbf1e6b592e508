"""The data sets that ship with the course."""

from pathlib import Path

import pandas as pd

DATASETS = ("airfoil", "concrete", "energy", "power_plant", "wine", "yacht")

# A wheel holds data/ and notebooks/ inside the package; a checkout holds them beside it.
_PACKAGE = Path(__file__).resolve().parent
SHIPPED = _PACKAGE if (_PACKAGE / "data").is_dir() else _PACKAGE.parent


def load_dataset(name: str) -> tuple[pd.DataFrame, pd.Series]:
    """Load one of the six UCI regression sets, without a network.

    Parameters
    ----------
    name : {"airfoil", "concrete", "energy", "power_plant", "wine", "yacht"}
        The data set. Its credits and units are in ``data/README.md``.

    Returns
    -------
    X : DataFrame
        The features.
    y : Series
        The target.

    Examples
    --------
    >>> X, y = load_dataset("airfoil")
    >>> X.shape, y.name
    ((1503, 5), 'sound_pressure_level')
    """
    if name not in DATASETS:
        raise ValueError(f"There is no data set {name!r}. Choose one of: {', '.join(DATASETS)}.")
    path = SHIPPED / "data" / f"{name}.csv"
    # Before 3.1, pandas' parser can miss a number's last bit, which is enough to change a forest.
    table = pd.read_csv(path, dtype=object).astype(pd.read_csv(path).dtypes)
    return table.iloc[:, :-1], table.iloc[:, -1]

"""`read_table` against `pandas.read_csv`, on a long file, a wide one and an untidy one."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from timing import compare

from ecm_lite import read_table

random = np.random.default_rng(0)


def numbers(n_rows: int, n_columns: int) -> pd.DataFrame:
    """Draw a table of numbers with four decimals, whose last column is y."""
    table = pd.DataFrame(random.normal(size=(n_rows, n_columns)).round(4)).add_prefix("x")
    return table.rename(columns={table.columns[-1]: "y"})


untidy = numbers(100_000, 10).mask(random.random((100_000, 10)) < np.r_[np.full(9, 0.05), 0])
untidy = untidy.assign(town=random.choice(["Aix", "Bath"], 100_000), n=range(100_000))
FILES: dict[str, tuple[pd.DataFrame, dict[str, Any]]] = {
    "400,000 rows of 10 numbers": (numbers(400_000, 10), {}),
    "20 rows of 3,000 numbers": (numbers(20, 3000), {}),
    "100,000 rows with text, blanks and decimal commas": (untidy, {"sep": ";", "decimal": ","}),
}
with TemporaryDirectory() as folder:
    path = Path(folder, "table.csv")
    for name, (table, dialect) in FILES.items():
        table.to_csv(path, index=False, **dialect)
        ratio = compare(partial(read_table, path, "y"), partial(pd.read_csv, path, **dialect))
        print(f"{name}: {ratio}")

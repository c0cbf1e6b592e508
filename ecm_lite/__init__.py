"""Empirical Confidence Models: mark each prediction Trusted, Cautioned or Not trusted.

To read the method, open `method`. `estimator` is the scikit-learn shell around it, and adds the
`guard`. `recommendation` is the configuration for use at work.
"""

from typing import TYPE_CHECKING

from ecm_lite._lazy import on_first_use

if TYPE_CHECKING:
    from ecm_lite.auditing import audit
    from ecm_lite.datasets import load_dataset
    from ecm_lite.estimator import EmpiricalConfidenceRegressor
    from ecm_lite.labels import LEVELS
    from ecm_lite.recommendation import recommended
    from ecm_lite.splitters import ForwardSplitter, ProjectionSplitter, RandomSplitter
    from ecm_lite.tables.reading import read_sheet, read_table
    from ecm_lite.tables.writing import save_table

__all__ = [
    "LEVELS",
    "EmpiricalConfidenceRegressor",
    "ForwardSplitter",
    "ProjectionSplitter",
    "RandomSplitter",
    "audit",
    "load_dataset",
    "read_sheet",
    "read_table",
    "recommended",
    "save_table",
]
__getattr__, __dir__ = on_first_use(
    __name__,
    LEVELS="labels",
    EmpiricalConfidenceRegressor="estimator",
    ForwardSplitter="splitters",
    ProjectionSplitter="splitters",
    RandomSplitter="splitters",
    audit="auditing",
    load_dataset="datasets",
    read_sheet="tables.reading",
    read_table="tables.reading",
    recommended="recommendation",
    save_table="tables.writing",
)

"""Empirical Confidence Models: mark each prediction Trusted, Cautioned or Not trusted.

To read the method, follow the stages in this order: `splitters`, `distances`, `neighbours`,
`meta_features`, `rehearsal`, `labels`, `assessor`. Then `estimator` joins them.
`recommendation` is the configuration for use at work, and `inputs` and `encoding` are the edge.
"""

from ecm_lite.datasets import load_dataset
from ecm_lite.estimator import EmpiricalConfidenceRegressor
from ecm_lite.labels import LEVELS
from ecm_lite.recommendation import recommended
from ecm_lite.splitters import ProjectionSplitter, RandomSplitter
from ecm_lite.tables.reading import read_table
from ecm_lite.tables.writing import save_table

__all__ = [
    "LEVELS",
    "EmpiricalConfidenceRegressor",
    "ProjectionSplitter",
    "RandomSplitter",
    "load_dataset",
    "read_table",
    "recommended",
    "save_table",
]

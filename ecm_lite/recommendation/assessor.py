"""A released import path. The code is in `ecm_lite.risk_assessor`."""

from ecm_lite.risk_assessor import RiskAssessor  # noqa: F401

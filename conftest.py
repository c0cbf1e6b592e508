"""Settings that kernels and subprocesses inherit. Here, they also apply to `pytest notebooks`."""

import os

# Two test processes already fill two cores, and idle threads spin.
os.environ["OMP_NUM_THREADS"] = "1"
# Container images often set this, and uv compiles nothing as it installs. Each kernel would then
# compile pandas, SciPy and scikit-learn again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

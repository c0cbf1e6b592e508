"""What an ECM adds to its regressor fits, on Airfoil with a 100-tree forest."""

from sklearn.base import clone
from timing import seconds

from ecm_lite import EmpiricalConfidenceRegressor, load_dataset, recommended
from ecm_lite.evaluation.regressors import make_regressor
from ecm_lite.splitters import draw_cuts

X, y = load_dataset("airfoil")
forest = make_regressor("forest")
bases = [base for cuts in draw_cuts(None, X, y, None, 0) for base, _ in cuts] + [X.index]
ecm = EmpiricalConfidenceRegressor(forest)

bare = seconds(lambda: [clone(forest).fit(X.iloc[base], y.iloc[base]) for base in bases])
fit = seconds(lambda: ecm.fit(X, y))
print(f"fit: {fit:.1f} s, {fit / bare:.2f}x its {len(bases)} bare regressor fits")
print(f"changing k: {fit / seconds(lambda: ecm.retune(n_neighbors=10)):.0f}x faster than a fit")
print(f"changing a cut-off: {fit / seconds(lambda: ecm.retune(cutoffs=(0.7, 0.9))):.0f}x faster")
print(f"recommended: {seconds(lambda: recommended(forest).fit(X, y)) / fit:.2f}x the default's fit")

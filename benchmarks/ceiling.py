"""Store the skill of each method in simulated worlds, beside the best that any method can reach.

The ceiling's risk is the true expected squared error. Settings were chosen on seed 0.
"""

from typing import Any

import pandas as pd
from contest import contest
from joblib import Parallel, delayed

from ecm_lite.evaluation.grid import RESULTS
from ecm_lite.evaluation.measures import skill
from ecm_lite.evaluation.tasks import task_splits
from ecm_lite.evaluation.worlds import WORLDS, draw_world

SPLITS = {1: 0, 2: 1, 3: 5, 4: 10, 5: 12}  # seed: two random splits, and one of each shift


def run(world: str, seed: int) -> list[dict[str, Any]]:
    """Score every method on one split of one draw."""
    X, y, mean, noise = draw_world(world, seed)
    task, _, _, train, test = list(task_splits(X))[SPLITS[seed]]
    rows = []
    for regressor, prediction, risks in contest(X[train], y[train], X[test]):
        risks["ceiling"] = (mean[test] - prediction) ** 2 + noise[test] ** 2
        skills = {name: skill(prediction - y[test], risk) for name, risk in risks.items()}
        rows.append({"dataset": world, "task": task, "regressor": regressor} | skills)
    return rows


scored = Parallel(-1)(delayed(run)(world, seed) for world in WORLDS for seed in SPLITS)
table = pd.DataFrame([row for rows in scored for row in rows])
table.to_csv(RESULTS.with_name("ceiling.csv"), index=False, float_format="%.4f")

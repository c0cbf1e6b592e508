"""Store each peer's mean skill on the tuning sets, at each setting."""

import numpy as np
import pandas as pd
from contest import given_to_peers, regressors
from joblib import Parallel, delayed
from tuning_sets import some_splits, tuning_sets

from ecm_lite.evaluation.grid import RESULTS
from ecm_lite.evaluation.measures import skill
from ecm_lite.evaluation.peers import PEERS

NEIGHBOURS, LEAVES = (10, 25, 50), (1, 3, 8)
SETTINGS = {name: NEIGHBOURS if "k" in f.__annotations__ else LEAVES for name, f in PEERS.items()}
SETTINGS["gaussian_process"] = (3, 5, 10)


def run(arrays: tuple[np.ndarray, ...]) -> pd.DataFrame:
    """Return each candidate's skill on one split, for each regressor."""
    return pd.DataFrame(
        {
            f"{name} {setting}": skill(given.prediction - arrays[3], PEERS[name](given, setting))
            for name in PEERS
            for setting in SETTINGS[name]
        }
        for given in (given_to_peers(each, *arrays[:3]) for each in regressors().values())
    )


splits = some_splits(tuning_sets())
scored = Parallel(-1)(delayed(run)(arrays) for _, _, arrays in splits)
means = pd.concat(scored).mean().rename("skill").rename_axis("method")
means.to_csv(RESULTS.with_name("peer_settings.csv"), float_format="%.4f")

"""Store each peer's mean skill on the tuning sets, at each setting."""

from typing import Any

import numpy as np
import pandas as pd
from contest import given_to_peers
from joblib import Parallel, delayed
from tuning_sets import tuning_trials

from ecm_lite.evaluation.grid import RESULTS
from ecm_lite.evaluation.measures import skill
from ecm_lite.evaluation.peers import PEERS

NEIGHBOURS, LEAVES = (10, 25, 50), (1, 3, 8)
SETTINGS: dict[str, tuple[int, ...]] = {
    name: NEIGHBOURS if "k" in peer.__annotations__ else LEAVES for name, peer in PEERS.items()
}
SETTINGS["gaussian_process"] = (3, 5, 10, 20, 40)


def run(regressor: Any, arrays: tuple[np.ndarray, ...]) -> dict[str, float]:
    """Return each candidate's skill on one split."""
    given = given_to_peers(regressor, *arrays[:3])
    return {
        f"{name} {setting}": skill(given.prediction - arrays[3], PEERS[name](given, setting))
        for name in PEERS
        for setting in SETTINGS[name]
    }


scored = Parallel(-1)(delayed(run)(*each) for each in tuning_trials())
means = pd.DataFrame(scored).mean().rename("skill").rename_axis("method")
means.to_csv(RESULTS.with_name("peer_settings.csv"), float_format="%.4f")

"""The reward term from a saved Pareto analysis."""

from typing import Any

import numpy as np

from followlab.pareto.analysis import Analysis


class ParetoReward:
    """The mean of the three objectives, less their mean headroom to the front."""

    def __init__(self, saved: bytes) -> None:
        self.analysis = Analysis.load(saved)

    def __call__(self, *states: Any) -> np.ndarray:
        objectives, headroom = self.analysis.score_following(*states)
        return (objectives - headroom).mean(-1)

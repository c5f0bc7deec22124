"""The error of driving the recorded speeds, which says how well a source's speeds and gaps agree."""

import numpy as np
import pandas as pd

from followlab.events.screening import replay_residuals


def replay_error(events: pd.DataFrame) -> float:
    """Gap MSE, m², of driving the recorded speeds: the floor under every score on these events."""
    return float(np.mean(replay_residuals(events) ** 2))

"""The additive model of the followers' measured reaction delays (eq. 5)."""

import numpy as np
import pandas as pd
from scipy.interpolate import BSpline
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import GroupKFold, cross_val_predict

from followlab.core.columns import commonest
from followlab.pareto.encounters.egos import FEWEST_VEHICLES, vehicle_numbers
from followlab.pareto.settings import FollowerSettings
from followlab.pareto.stored import Stored

SMOOTHS = ["speed", "follower_speed", "follower_distance", "acceleration"]
FACTORS = ["lane", "follower_type"]
SEGMENTS = 5  # of each cubic spline
MOST_LEVELS = 32  # of each factor
FEWEST_DELAYS = 100


class DelayModel(Stored):
    """Four smooths and two factors. With too few delays it is their median, and with none, nothing."""

    measured: int
    intercept: float | None = None
    ranges: dict[str, tuple[float, float]] = {}
    levels: dict[str, list[str]] = {}
    coefficients: np.ndarray | None = None
    r2_held_out: float | None = None
    note: str = ""

    def design(self, steps: pd.DataFrame) -> np.ndarray:
        knots = np.arange(-3.0, SEGMENTS + 4)
        blocks = [
            BSpline.design_matrix(np.interp(steps[name], limits, (0, SEGMENTS)), knots, 3).toarray()
            for name, limits in self.ranges.items()
        ]
        blocks += [
            steps[name].to_numpy(str)[:, None] == np.array(levels, str)
            for name, levels in self.levels.items()
        ]
        return np.hstack(blocks)

    def predict(self, steps: pd.DataFrame, rules: FollowerSettings) -> np.ndarray:
        """The delay in seconds at each step with a follower; NaN at the others."""
        followed = steps["follower"].notna().to_numpy()
        delays = np.full(len(steps), np.nan)
        if self.intercept is not None and followed.any():
            terms = 0 if self.coefficients is None else self.design(steps[followed]) @ self.coefficients
            delays[followed] = self.intercept + terms
        return delays.clip(rules.min_delay_s, rules.max_delay_s)


def fit_delay(steps: pd.DataFrame) -> DelayModel:
    """Fit on all measured delays. R² is over five folds that keep each ego together."""
    known = steps[steps["correlation_delay"].notna()]
    delays, vehicles = known["correlation_delay"].to_numpy(), vehicle_numbers(known)
    count = len(np.unique(vehicles))
    if not count:
        return DelayModel(measured=0, note="No follower's delay could be measured, so there is no gain.")
    if count < FEWEST_VEHICLES or len(known) < FEWEST_DELAYS or np.ptp(delays) == 0:
        note = (
            f"The delay is the median of {len(known)} measured behind {count} vehicle(s): the additive model "
            f"needs {FEWEST_DELAYS} delays that vary, behind {FEWEST_VEHICLES} vehicles."
        )
        return DelayModel(measured=len(known), intercept=np.median(delays), note=note)
    model = DelayModel(
        measured=len(known),
        ranges={name: (known[name].min(), known[name].max() + 1e-6) for name in SMOOTHS},
        levels={name: commonest(known[name], MOST_LEVELS) for name in FACTORS},
    )
    # Neighbouring frames repeat each other, so the penalty weighs as much as one vehicle, not one row.
    design, ridge = model.design(known), Ridge(alpha=len(known) / count)
    held_out = cross_val_predict(ridge, design, delays, groups=vehicles, cv=GroupKFold(5))
    ridge.fit(design, delays)
    fitted = {"intercept": float(ridge.intercept_), "coefficients": ridge.coef_}
    return model.model_copy(update=fitted | {"r2_held_out": float(r2_score(delays, held_out))})

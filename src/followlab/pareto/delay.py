"""The follower's reaction delay: measured by cross-correlation, then refined by an additive model (eq. 5)."""

import numba
import numpy as np
import pandas as pd

from followlab.core.units import RATE
from followlab.pareto.resampling import FEWEST_VEHICLES, vehicle_numbers
from followlab.pareto.settings import FollowerSettings
from followlab.pareto.stored import Stored

SMOOTHS = ["speed", "follower_speed", "follower_distance", "acceleration"]
FACTORS = ["lane", "follower_type"]
SEGMENTS = 5  # of each cubic spline
MOST_LEVELS = 32  # of each factor
FEWEST_DELAYS = 100
EDGE = 3  # frames at a track's end, where acceleration is held rather than measured


def correlation_delays(
    acceleration: np.ndarray,
    ego: np.ndarray,
    ego_first: np.ndarray,
    follower: np.ndarray,
    first: np.ndarray,
    stop: np.ndarray,
    rules: FollowerSettings,
) -> np.ndarray:
    """The lag, in seconds, at which each follower row best repeats its ego row; NaN if there is no clear one.

    The window is centred on the follower's row and cut to `first:stop`, the rows in which it follows.
    """
    # One lag past the limit is tried too, so that a correlation still rising there is not taken for a peak.
    longest = round(rules.max_delay_s * RATE) + 1
    window = round(rules.delay_window_s * RATE)
    earliest = np.maximum(first, follower - (ego - ego_first) + longest) + EDGE
    begin = np.maximum(follower - window // 2, earliest)
    end = np.minimum(follower - window // 2 + window, stop - EDGE)
    usable = np.flatnonzero((follower >= 0) & (end - begin >= 0.6 * window))
    lag, peak = _best_lags(acceleration, begin[usable], end[usable], (ego - follower)[usable], longest)
    clear = (peak >= rules.min_correlation) & (lag >= round(rules.min_delay_s * RATE)) & (lag < longest)
    delays = np.full(len(ego), np.nan)
    delays[usable[clear]] = lag[clear] / RATE
    return delays


@numba.njit(cache=True)
def _best_lags(
    acceleration: np.ndarray, begin: np.ndarray, end: np.ndarray, to_ego: np.ndarray, longest: int
) -> tuple[np.ndarray, np.ndarray]:
    lags, peaks = np.empty(len(begin)), np.empty(len(begin))
    for step in range(len(begin)):
        count = end[step] - begin[step]
        lags[step], peaks[step] = 0, -1
        for lag in range(longest + 1):
            sum_e = sum_f = sum_ee = sum_ff = sum_ef = 0.0
            for row in range(begin[step], end[step]):
                e, f = acceleration[row + to_ego[step] - lag], acceleration[row]
                sum_e, sum_f = sum_e + e, sum_f + f
                sum_ee, sum_ff, sum_ef = sum_ee + e * e, sum_ff + f * f, sum_ef + e * f
            spread_e, spread_f = sum_ee - sum_e * sum_e / count, sum_ff - sum_f * sum_f / count
            if min(spread_e, spread_f) > 1e-6:
                correlation = (sum_ef - sum_e * sum_f / count) / np.sqrt(spread_e * spread_f)
                if correlation > peaks[step]:
                    lags[step], peaks[step] = lag, correlation
    return lags, peaks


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
        from scipy.interpolate import BSpline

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
    from sklearn.linear_model import Ridge
    from sklearn.metrics import r2_score
    from sklearn.model_selection import GroupKFold, cross_val_predict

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


def commonest(labels: pd.Series, most: int) -> list[str]:
    """The most frequent labels, commonest first."""
    counts = labels.value_counts(sort=False).sort_values(ascending=False, kind="stable")
    return [str(label) for label in counts[counts > 0].index[:most]]

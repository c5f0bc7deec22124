"""IQ-Learn's reward behind an AV and behind a human, on one grid. Each refit resamples the drivers."""

from functools import partial

import numpy as np
import pandas as pd
from scipy import stats

from followlab.core.bootstrap import draw_counts
from followlab.core.errors import Unsupported
from followlab.core.intervals import QUANTILES
from followlab.leader_comparison.matching import KINDS
from followlab.leader_comparison.settings import LeaderSettings
from followlab.learning.algorithms.iqlearn import IQLearnSettings, learn
from followlab.learning.jobs import Job, run
from followlab.learning.reward_maps import CELLS, near_mean, reward_maps
from followlab.learning.task import Task
from followlab.parallel.tasks import parallel_map
from followlab.simulation.batch import EventSet

PLACE = ["x_feature", "y_feature", "held_feature", "held_at", "x", "y"]
FEWEST_CELLS = 3


def _refit(refit: tuple[int, str], events: pd.DataFrame, settings: IQLearnSettings) -> pd.DataFrame:
    seed, kind = refit
    own = EventSet.from_table(events[events["kind"] == kind].assign(split="train"))
    driver, drivers = pd.factorize(own.index["driver"])
    draws = draw_counts(len(drivers), 1, seed)[0]
    resampled = own.select(np.arange(len(own)).repeat(draws[driver]))
    reward = run(Job("iqlearn", learn, settings, seed=seed), Task(resampled, seed)).reward
    assert reward is not None
    return reward_maps([reward], events)


def _both_drove(plane: pd.DataFrame, events: pd.DataFrame, fewest_drivers: int) -> np.ndarray:
    """The cells in or beside which enough drivers of each kind were seen, near the held value."""
    across, up, held = plane.iloc[0][PLACE[:3]]
    states = near_mean(events.assign(closing_speed=events["speed"] - events["leader_speed"]), held)
    cell = {
        axis: ((states[feature] - plane[axis].min()) / max(np.ptp(plane[axis]), 1e-9) * (CELLS - 1)).round()
        for axis, feature in (("x", across), ("y", up))
    }
    visits = states[["kind", "driver"]].assign(**cell).drop_duplicates()
    around = pd.concat(
        visits.assign(x=visits["x"] + right, y=visits["y"] + above)
        for right in (-1, 0, 1)
        for above in (-1, 0, 1)
    )
    drivers = around.groupby(["kind", "x", "y"])["driver"].nunique()
    everywhere = pd.MultiIndex.from_product([KINDS, range(CELLS), range(CELLS)])
    return (drivers.reindex(everywhere).to_numpy().reshape(len(KINDS), -1) >= fewest_drivers).all(0)


def contrast(rewards: np.ndarray) -> pd.DataFrame:
    """Compares (kind, refit, cell) rewards. Each map is standardised, since level and scale are arbitrary.

    The refits' standard deviation is the standard error itself: more refits pin it down, but add no driver.
    """
    refits = rewards.shape[1]
    scores = stats.zscore(rewards, axis=-1)
    (av, human), variances = scores.mean(1), scores.var(1, ddof=1)
    degrees_of_freedom = (refits - 1) * variances.sum(0) ** 2 / (variances**2).sum(0)  # Welch's
    margin = stats.t.ppf(QUANTILES[1], degrees_of_freedom) * np.sqrt(variances.sum(0))
    correlation = np.corrcoef(scores.reshape(2 * refits, -1)).reshape(2, refits, 2, refits)
    pairs = np.triu_indices(refits, 1)
    return pd.DataFrame(
        {
            "behind_av": av,
            "behind_human": human,
            "difference": av - human,
            "difference_low": av - human - margin,
            "difference_high": av - human + margin,
            "agreement_within": np.mean([correlation[kind, :, kind][pairs] for kind in (0, 1)]),
            "agreement_between": correlation[0, :, 1].mean(),
        }
    )


def compare_rewards(
    events: pd.DataFrame, settings: LeaderSettings, learner: IQLearnSettings, seed: int = 0
) -> pd.DataFrame:
    """The cells of the three planes; blank unless both kinds of leader were followed there."""
    learner = learner.changed({"rounds": settings.rounds, "checks": 1})
    refits = list(enumerate(np.repeat(KINDS, settings.refits), seed))
    maps = parallel_map(partial(_refit, events=events, settings=learner), refits, "Rewards by kind of leader")
    rewards = np.stack([each["reward"] for each in maps]).reshape(len(KINDS), settings.refits, -1)
    compared = []
    for _, plane in maps[0].groupby("held_feature", sort=False):
        cells = plane.index[_both_drove(plane, events, settings.fewest_drivers) & plane["reward"].notna()]
        if len(cells) >= FEWEST_CELLS:
            compared.append(contrast(rewards[..., cells]).set_index(cells))
    if not compared:
        raise Unsupported("Too few drivers were in like states behind both kinds of leader to map a reward.")
    return maps[0][PLACE].join(pd.concat(compared)).assign(refits=settings.refits)

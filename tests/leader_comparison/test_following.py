import numpy as np
import pandas as pd
import pytest

from followlab.core.errors import Unsupported
from followlab.drivers.idm import IDM
from followlab.events.roster import make_roster
from followlab.leader_comparison.following import comparable_events, compare_following
from followlab.leader_comparison.matching import in_shared_bands, matched_means
from followlab.leader_comparison.rewards import compare_rewards, contrast
from followlab.leader_comparison.settings import LeaderSettings
from followlab.learning.algorithms.idm import IDMSettings
from followlab.learning.algorithms.iqlearn import IQLearnSettings
from tests.known_drivers import simulated_events


def source_events(av_headway=1.0, human_headway=1.6, count=40, first_seed=0):
    parts = [
        simulated_events(IDM(1.5, 2, 30, 2, headway), count, seed=seed, headway=headway + 0.2).assign(
            leader_type=kind
        )
        for seed, (kind, headway) in enumerate((("av", av_headway), ("human", human_headway)), first_seed)
    ]
    events = pd.concat(parts, ignore_index=True).drop(columns=["driver", "split", "style"])
    return events.assign(scene="s", follower=events["event"], follower_type="human", leader_length=5.0)


@pytest.fixture(scope="module")
def events():
    return source_events()


def drivers_at_speeds(rng, effect, steps=20):
    """AVs drive slower, which alone shortens the gaps behind them. A driver's steps are all alike."""
    speed = np.r_[rng.triangular(4, 4, 16, 80), rng.triangular(4, 16, 16, 80)]
    gap = 1.5 * speed + rng.normal(0, 3, 160) + np.repeat([effect, 0], 80)
    kind = np.repeat(["behind_av", "behind_human"], 80)
    rows = pd.DataFrame({"driver": np.arange(160), "kind": kind, "speed": speed, "gap": gap})
    return rows.loc[rows.index.repeat(steps)]


def test_matching_removes_the_effect_of_speed_and_intervals_cover_the_truth():
    rng, covered = np.random.default_rng(0), []
    for _ in range(40):
        rows = drivers_at_speeds(rng, effect=2.0)
        assert np.diff(rows.groupby("kind")["gap"].mean()) > 0
        (gap,) = matched_means(in_shared_bands(rows, 2, 5), ["gap"])[0].itertuples()
        covered.append(gap.difference_low < 2 < gap.difference_high)
        assert gap.difference_high - gap.difference_low < 4
    assert np.mean(covered) >= 0.85


def test_among_many_equal_measures_hardly_any_table_shows_a_difference():
    rng, names, found = np.random.default_rng(0), list("abcdefghi"), []
    for _ in range(100):
        rows = pd.DataFrame(rng.lognormal(0, 0.5, (24, 9)), columns=names)
        rows = rows.assign(driver=range(24), kind=["behind_av", "behind_human"] * 12, band=1)
        table = matched_means(rows, names)[0]
        found.append((table["difference_low"] * table["difference_high"] > 0).any())
    assert np.mean(found) <= 0.07


def test_each_band_has_its_own_means_and_drivers():
    rows = in_shared_bands(drivers_at_speeds(np.random.default_rng(0), 0.0), 2, 5)
    by_band = matched_means(rows, ["speed", "gap"])[1].query("measure == 'gap'")
    behind_av = rows.query("kind == 'behind_av'").groupby("band")
    np.testing.assert_allclose(by_band["behind_av"], behind_av["gap"].mean())
    assert by_band["drivers_av"].tolist() == behind_av["driver"].nunique().tolist()
    assert by_band["drivers_human"].min() >= 5


@pytest.mark.parametrize("pairs", ["human", "human_behind_av", "all"])
def test_both_kinds_are_kept_and_no_test_driver(events, pairs):
    chosen = comparable_events(events, pairs)
    assert set(chosen["kind"]) == {"behind_av", "behind_human"}
    for tested in ("human", pairs):
        assert not set(make_roster(events, tested).query("split == 'test'")["driver"]) & set(chosen["driver"])


def test_extra_events_count(events):
    marked = events.assign(split=np.where(events["leader_type"] == "av", "train", "extra"))
    chosen = comparable_events(marked, "human_behind_av")
    assert chosen.query("kind == 'behind_human'")["event"].nunique() == 40


@pytest.mark.parametrize(
    "change", [{"leader_type": "av"}, {"leader_type": "unknown"}, {"follower_type": "av"}]
)
def test_a_source_without_both_kinds_is_unsupported(events, change):
    with pytest.raises(Unsupported, match="both behind an AV and behind a human"):
        comparable_events(events.assign(**change))


def test_kinds_that_share_no_speed_are_unsupported(events):
    apart = events.assign(speed=events["speed"] + 20 * (events["leader_type"] == "av"))
    with pytest.raises(Unsupported, match="At no speed"):
        compare_following(comparable_events(apart), LeaderSettings(), IDMSettings())


def test_a_planted_difference_in_headway_is_found(events):
    overall, _ = compare_following(comparable_events(events), LeaderSettings(), IDMSettings())
    overall = overall.set_index("measure")
    assert overall.loc["idm_headway", "difference"] == pytest.approx(-0.6, abs=0.1)
    assert (overall.loc[["gap", "time_gap", "headway"], "difference_high"] < 0).all()
    assert abs(overall.loc["speed", "difference"]) < 0.2


def test_rewards_that_differ_only_in_level_and_scale_do_not_differ():
    rng = np.random.default_rng(0)
    rewards = np.linspace(0, 1, 500) + rng.normal(0, 0.02, (2, 4, 500))
    same = contrast(rewards * np.array([1, 7])[:, None, None] + np.array([0, 3])[:, None, None])
    assert (same["difference_low"] * same["difference_high"] > 0).mean() < 0.05
    opposed = contrast(rewards * np.array([1, -1])[:, None, None])
    assert (opposed["difference_low"] * opposed["difference_high"] > 0).mean() > 0.85
    assert opposed["agreement_between"][0] < -0.9 < 0.9 < opposed["agreement_within"][0]


@pytest.mark.slow
def test_the_reward_behind_an_av_favours_the_shorter_gaps_planted_there():
    headways = [(0.8, 1.2), (1.0, 1.5), (1.0, 1.7), (1.2, 1.7), (1.5, 1.9)]
    varied = pd.concat(source_events(*pair, count=25, first_seed=2 * n) for n, pair in enumerate(headways))
    events = comparable_events(varied.reset_index(drop=True))
    maps = compare_rewards(events, LeaderSettings(refits=2), IQLearnSettings())
    plane = maps[maps["held_feature"] == "closing_speed"]
    assert 0 < plane["difference"].notna().mean() < 1
    assert plane["difference"].corr(plane["y"] / plane["x"]) < -0.3

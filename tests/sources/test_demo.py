import shutil

import numpy as np
import pandas as pd
import pytest

from benchmarks.styles import DEMO, load_events
from followlab.core.errors import InputError
from followlab.events.schema import is_pair
from followlab.sources.demo_scenario import Road


@pytest.fixture(scope="module")
def events():
    return load_events("demo", DEMO)


def test_the_committed_files_are_small():
    assert sum(path.stat().st_size for path in DEMO.iterdir()) < 3e6


def test_the_true_styles_never_reach_the_events(events, tmp_path):
    shutil.copytree(DEMO, tmp_path / "demo", ignore=shutil.ignore_patterns("true_styles.csv"))
    assert load_events("demo", tmp_path / "demo").equals(events)
    assert not {"style", "population"} & set(pd.read_parquet(DEMO / "freeway_1.parquet"))


@pytest.mark.parametrize(
    ("pairs", "least"), [("human", 300), ("human_behind_av", 50), ("av_behind_human", 50), ("truck", 10)]
)
def test_every_kind_of_pair_is_there(events, pairs, least):
    assert is_pair(events.drop_duplicates("event"), pairs).sum() >= least


def test_humans_have_human_jerk(events):
    humans = events[is_pair(events, "car")]
    acceleration = humans.groupby("event")["speed"].diff() * 10
    assert 0.5 < (acceleration.diff() * 10).abs().mean() < 2


def test_speeds_and_gaps_agree(events):
    opening = events["leader_speed"] - events["speed"]
    unexplained = events.groupby("event")["gap"].diff() - (opening + opening.shift()) / 20
    assert unexplained.groupby(events["event"]).cumsum().abs().max() < 0.02


def test_other_parquet_files_are_refused(tmp_path):
    pd.DataFrame({"x": [1.0]}).to_parquet(tmp_path / "mine.parquet")
    with pytest.raises(InputError, match="mine.parquet is not demo data"):
        load_events("demo", tmp_path)


def test_the_simulation_repeats_for_a_seed_and_takes_any_size():
    pytest.importorskip("libsumo")
    from followlab.sources.demo_simulation import simulate

    road = Road(lanes=1, length_m=150)
    first, again, other = (simulate(5, seed, road) for seed in (1, 1, 2))
    assert first.equals(again)
    assert not first.equals(other)
    assert np.array_equal(np.unique(first["frame"]), np.arange(50))
    assert set(first["lane"]) == {1}
    pairs = first.merge(
        first, left_on=["frame", "leader"], right_on=["frame", "track"], suffixes=("", "_ahead")
    )
    bumpers = pairs["x_ahead"] - pairs["x"] - (pairs["length_ahead"] + pairs["length"]) / 2
    assert len(pairs) == first["leader"].notna().sum() > 0
    assert bumpers.to_numpy() == pytest.approx(pairs["gap"].to_numpy(), abs=0.001)

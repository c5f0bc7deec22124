import numpy as np
import pandas as pd
import pytest

from followlab.core.errors import InputError
from tests.sources import reading


def replay_error(events):
    """The mean squared difference between the gaps and what the two speeds add up to, in m²."""
    by_event = events["event"]
    opening = events["leader_speed"] - events["speed"]
    opened = ((opening + opening.groupby(by_event).shift()) / 20).fillna(0).groupby(by_event).cumsum()
    return ((events["gap"].groupby(by_event).transform("first") + opened - events["gap"]) ** 2).mean()


def test_the_i80_pairs_come_through_whole_and_in_metres(real_data):
    description = reading.parameters("table")["source"]["table"] | {"length_unit": "ft"}
    events = reading.events("table", real_data / "ngsim_pairs", description)
    raw = pd.read_parquet(real_data / "ngsim_pairs" / "i80_pairs_feet.parquet")
    assert events["event"].nunique() == 282
    assert events.groupby(["scene", "follower"]).ngroups == events["driver"].nunique() == 273
    np.testing.assert_allclose(np.sort(events["gap"]), np.sort(raw["spacing"]) * 0.3048)
    assert replay_error(events) < 0.02


def test_the_i80_pairs_are_refused_when_declared_as_metres(real_data):
    description = reading.parameters("table")["source"]["table"] | {"length_unit": "m"}
    with pytest.raises(InputError, match="feet"):
        reading.events("table", real_data / "ngsim_pairs", description)


def test_the_peachtree_sample_is_two_periods_and_too_slow_for_an_event(real_data):
    found = reading.recordings("ngsim", real_data / "ngsim")
    assert [len(recording.rows) for recording in found] == [4017, 983]
    assert not any(recording.rows.duplicated(["track", "time"]).any() for recording in found)
    with pytest.raises(InputError, match="10 km/h"):
        reading.events("ngsim", real_data / "ngsim")


def test_the_tgsim_sample_gives_its_tracks_and_events(real_data):
    rows = reading.rows("tgsim", real_data / "tgsim")
    assert (len(rows), rows.groupby(["scene", "track"]).ngroups, rows["context"].nunique()) == (
        22_037,
        214,
        2,
    )
    events = reading.events("tgsim", real_data / "tgsim")
    assert events["event"].nunique() == 14  # as from the nearest vehicle with the same lane id
    assert replay_error(events) < 0.02


def test_rows_of_other_tgsim_sets_read_beside_a_column_list(real_data):
    found = reading.recordings("tgsim", real_data / "tgsim_headers")
    assert [(len(one.rows), *set(one.rows["automated"])) for one in found] == [(10, "no"), (20, "yes")]


def test_openacc_gives_consistent_events_from_enough_drivers(real_data):
    events = reading.events("openacc", real_data / "openacc")
    drivers = events.drop_duplicates(["scene", "follower"])["follower_type"].value_counts()
    assert (drivers["human"], drivers["av"], events["scene"].nunique()) == (8, 5, 4)
    assert events["time"].max() <= 60
    assert replay_error(events) < 0.1
    assert (events.groupby("event")["speed"].diff().abs() * 10).max() < 5

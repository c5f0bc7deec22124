import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from followlab.core.errors import InputError
from followlab.sources.tabular.settings import TableSettings
from tests.sources import reading
from tests.sources.traffic import motorway, pairs
from tests.sources.writers import FOOT, write_csv

TRAFFIC = motorway(vehicles=5, lanes=(1, 4), road_m=300)
PAIRS = pairs(TRAFFIC).sort_values(["track", "time"], ignore_index=True)
PAIR_KEYS = {"follower": "track", "leader": "leader", "time": "time"}
SPEEDS = {"speed": "speed", "leader_speed": "leader_speed"}
LENGTHS = {"length": "length", "leader_length": "leader_length"}
TRACK_COLUMNS = {name: name for name in ("track", "time", "x", "y", "length")}


def pair_table(columns=None, **settings):
    columns = PAIR_KEYS | (columns or SPEEDS | LENGTHS | {"spacing": "gap"})
    return {"layout": "pairs", "length_unit": "m", "spacing": "net", "columns": columns, **settings}


def track_table(columns=None, **settings):
    columns = {name: title for name, title in (TRACK_COLUMNS | (columns or {})).items() if title}
    return {"layout": "tracks", "length_unit": "m", "position": "centre", "columns": columns, **settings}


def read_pairs(tmp_path, table, description):
    rows = reading.rows("table", write_csv(table, tmp_path / "pairs.csv"), description)
    return rows.astype({"follower": int}).sort_values(["follower", "time"], ignore_index=True)


def test_units_and_gross_spacing_are_converted(tmp_path):
    table = PAIRS.assign(
        gap=(PAIRS["gap"] + PAIRS["leader_length"]) / FOOT,
        leader_length=PAIRS["leader_length"] / FOOT,
        speed=PAIRS["speed"] * 3.6,
        leader_speed=PAIRS["leader_speed"] * 3.6,
        time=PAIRS["time"] * 1000,
    )
    description = pair_table(length_unit="ft", speed_unit="km/h", time_unit="ms", spacing="gross")
    names = ["time", "gap", "speed", "leader_speed", "leader_length"]
    np.testing.assert_allclose(read_pairs(tmp_path, table, description)[names], PAIRS[names])


@pytest.mark.parametrize(("position", "shift"), [("front", 0.5), ("centre", 0), ("rear", -0.5)])
def test_positions_alone_give_gaps_and_speeds_in_either_direction(tmp_path, position, shift):
    forwards = shift * np.cos(PAIRS["heading"])
    table = PAIRS.assign(
        x=PAIRS["x"] + forwards * PAIRS["length"],
        leader_x=PAIRS["leader_x"] + forwards * PAIRS["leader_length"],
    )
    description = pair_table(LENGTHS | {"x": "x", "leader_x": "leader_x"}, position=position)
    rows = read_pairs(tmp_path, pd.concat([table, table[::7]]).sample(frac=1, random_state=0), description)
    rows = rows.drop_duplicates()
    np.testing.assert_allclose(rows["gap"], PAIRS["gap"])
    np.testing.assert_allclose(rows[list(SPEEDS)], PAIRS[list(SPEEDS)], atol=0.04)


def test_pairs_reach_the_events_unchanged_with_their_marks(tmp_path):
    table = PAIRS.assign(part=np.where(PAIRS["lane"] == 1, "Train", "TEST"))
    marks = {name: name for name in ("kind", "leader_kind", "automated", "leader_automated")}
    description = pair_table(SPEEDS | marks | {"spacing": "gap", "split": "part"})
    table.to_parquet(tmp_path / "pairs.parquet")
    events = reading.events("table", tmp_path, description)
    assert sorted(events["gap"]) == sorted(PAIRS["gap"])
    firsts = events.drop_duplicates("event").set_index("follower")[["follower_type", "leader_type", "split"]]
    assert firsts.loc["21"].tolist() == ["human", "av", "train"]
    assert firsts.loc["34"].tolist() == ["truck", "human", "test"]


@pytest.mark.parametrize(
    ("description", "cause"),
    [
        (pair_table(speed_unit="km/h"), "3.6 times as fast.*a unit or the rate is wrong"),
        (pair_table({"spacing": "gap", "speed": "leader_speed", "leader_speed": "speed"}), "swapped"),
    ],
)
def test_speeds_that_contradict_the_gaps_are_refused(tmp_path, description, cause):
    with pytest.raises(InputError, match=cause):
        reading.events("table", write_csv(PAIRS, tmp_path / "pairs.csv"), description)


@pytest.mark.parametrize(("table", "description"), [(PAIRS, pair_table()), (TRAFFIC, track_table())])
def test_feet_declared_as_metres_are_refused(tmp_path, table, description):
    in_feet = [name for name in ("x", "y", "gap", *SPEEDS, *LENGTHS) if name in table]
    path = write_csv(table.assign(**{name: table[name] / FOOT for name in in_feet}), tmp_path / "feet.csv")
    with pytest.raises(InputError, match=r"(?s)feet\.csv.*feet"):
        reading.events("table", path, description)


@pytest.mark.parametrize(
    ("table", "description"), [(PAIRS, pair_table()), (TRAFFIC, track_table({"speed": "speed"}))]
)
def test_velocities_along_x_give_the_events_of_both_directions(tmp_path, table, description):
    signed = table.assign(
        **{name: table[name] * np.cos(table["heading"]) for name in SPEEDS if name in table}
    )
    assert (signed["speed"] < 0).any()
    expected, found = (
        reading.events("table", write_csv(rows, tmp_path / "traffic.csv"), description)
        for rows in (table, signed)
    )
    pd.testing.assert_frame_equal(found, expected)


@pytest.mark.parametrize(("factor", "message"), [(1 / 0.44704, "2.24 times"), (0.1, "0.1 times")])
def test_speeds_that_contradict_the_positions_are_refused(tmp_path, factor, message):
    path = write_csv(TRAFFIC.assign(speed=TRAFFIC["speed"] * factor), tmp_path / "tracks.csv")
    with pytest.raises(InputError, match=rf"tracks\.csv: The speeds are {message} what the positions imply"):
        reading.events("table", path, track_table({"speed": "speed"}))


def test_one_column_can_give_both_kind_and_automation(tmp_path):
    path = write_csv(TRAFFIC[:3].assign(type=[1, 2, 4]), tmp_path / "tracks.csv")
    codes = {"kinds": {1: "car", 2: "truck", 4: "car"}, "automated_values": [4], "human_values": [1, 2]}
    rows = reading.rows("table", path, track_table({"kind": "type", "automated": "type"}, **codes))
    assert rows["kind"].tolist() == ["car", "truck", "car"]
    assert rows["automated"].tolist() == ["no", "no", "yes"]
    with pytest.raises(InputError, match="line 2, column type: '1' is none of .* source.table.kinds"):
        reading.rows("table", path, track_table({"kind": "type"}))


def test_scene_columns_combine_and_frames_become_seconds(tmp_path):
    table = TRAFFIC[:4].assign(site=["a", "a/1", "a", None], day=["1/2", "2", "3", "3"], n=[0, 5, 10, 15])
    description = track_table({"scene": ["site", "day"], "time": None, "frame": "n"}, rate=25)
    rows = reading.rows("table", write_csv(table, tmp_path / "tracks.csv"), description)
    assert rows["scene"][:3].tolist() == ["tracks/a/1%2F2", "tracks/a%2F1/2", "tracks/a/3"]
    assert pd.isna(rows["scene"][3])
    assert rows["time"].tolist() == [0, 0.2, 0.4, 0.6]


def test_dates_are_seconds_whatever_the_time_unit(tmp_path):
    table = TRAFFIC[:2].assign(time=pd.to_datetime([100, 200], unit="ms"))
    table.to_parquet(tmp_path / "tracks.parquet")
    assert reading.rows("table", tmp_path, track_table(time_unit="ms"))["time"].tolist() == [0.1, 0.2]


def test_the_tables_own_leaders_are_used_and_zero_is_none(tmp_path):
    table = TRAFFIC.assign(ahead=np.where(TRAFFIC["track"] == 21, 1, 0))
    path = write_csv(table, tmp_path / "tracks.csv")
    events = reading.events("table", path, track_table({"leader": "ahead"}))
    assert set(zip(events["follower"], events["leader"], strict=True)) == {("21", "1")}


@pytest.mark.parametrize(
    ("description", "message"),
    [
        (track_table({"frame": "n"}), "exactly one of columns.time and columns.frame"),
        (track_table({"time": None, "frame": "n"}), "needs rate"),
        (track_table({"y": None}), "columns.y or columns.lane"),
        (track_table({"length": None}), "gaps need lengths"),
        (track_table({"spacing": "s"}), "no use for"),
        (track_table(human_values=[1]), "1 is in both"),
        (track_table(position=None), "set position"),
        (pair_table(spacing=None), "net .* or gross"),
        (pair_table(SPEEDS | {"spacing": "s"}, spacing="gross"), "columns.leader_length"),
        (pair_table({"spacing": "s", "speed": "v"}), "columns.leader_speed or columns.leader_x"),
        (pair_table(length_unit=None), "length_unit"),
    ],
)
def test_a_description_that_leaves_something_open_is_refused(description, message):
    with pytest.raises(ValidationError, match=message):
        TableSettings(**description)


def test_letter_case_matters_in_ids_but_not_in_sites_and_lanes(tmp_path):
    table = TRAFFIC[:2].assign(track=["a", "A"], site=["North", "NORTH "], lane=["\u22123", "-3"])
    path = write_csv(table, tmp_path / "tracks.csv")
    rows = reading.rows("table", path, track_table({"scene": "site", "lane": "lane"}))
    assert rows[["track", "scene", "lane"]].nunique().tolist() == [2, 1, 1]


def test_a_column_can_be_a_constant(tmp_path):
    constants = {"automated": {"value": True}, "leader_length": {"value": 4}, "road": {"value": "Track"}}
    description = pair_table(SPEEDS | {"spacing": "gap"} | constants)
    events = reading.events("table", write_csv(PAIRS, tmp_path / "pairs.csv"), description)
    assert events[["follower_type", "leader_length", "road"]].drop_duplicates().to_numpy().tolist() == [
        ["av", 4, "track"]
    ]
    with pytest.raises(InputError, match="columns.kind.*lorry"):
        reading.events("table", tmp_path, pair_table(SPEEDS | {"spacing": "gap", "kind": {"value": "lorry"}}))

import numpy as np
import pandas as pd
import pytest

from followlab.core.errors import InputError
from followlab.tracks.identity import split_keys
from tests.sources import reading
from tests.sources.traffic import motorway
from tests.sources.writers import openacc_table, write_openacc

PLATOON = openacc_table(motorway(vehicles=3, lanes=(1,), road_m=1200)).dropna().reset_index(drop=True)
UNMARKED = PLATOON.drop(columns=["Driver1", "Driver2", "Driver3"])


def modes(path):
    return reading.rows("openacc", path).groupby("track")["automated"].first().tolist()


def test_each_vehicle_follows_the_one_before_at_the_recorded_gap(tmp_path):
    rows = reading.rows("openacc", write_openacc(PLATOON, tmp_path / "run.csv")).set_index("track")
    assert rows.loc[1, "leader"].isna().all()
    assert set(rows.loc[3, "leader"]) == {2}
    assert rows.loc[3, "gap"].tolist() == PLATOON["IVS2"].tolist()
    assert rows.loc[1, "length"].iloc[0] == pytest.approx(4.3)


def test_a_vehicle_behind_an_unrecorded_one_has_no_leader(tmp_path):
    table = PLATOON.drop(columns=["IVS2"]).rename(columns=lambda name: name.replace("3", "4"))
    rows = reading.rows("openacc", write_openacc(table, tmp_path / "run.csv"))
    assert rows.groupby("track")["leader"].max().fillna(0).to_dict() == {1: 0, 2: 1, 4: 0}


def test_driver_columns_outrank_the_acc_line(tmp_path):
    assert modes(write_openacc(PLATOON, tmp_path / "run.csv", acc=0)) == ["no", "yes", "no"]
    assert modes(write_openacc(UNMARKED, tmp_path / "run.csv", acc=0)) == ["no", "no", "no"]
    assert modes(write_openacc(UNMARKED, tmp_path / "run.csv", acc=1)) == ["unknown", "yes", "yes"]


def test_a_follower_in_an_unknown_mode_never_passes_for_a_human(tmp_path):
    (recording,) = reading.recordings("openacc", write_openacc(UNMARKED, tmp_path / "run.csv", acc=2))
    assert recording.dropped == {"driving mode not recorded": 2 * len(PLATOON)}
    with pytest.raises(InputError, match="whether vehicle 2 was on ACC"):
        reading.rows("openacc", write_openacc(UNMARKED, tmp_path / "run.csv", acc=""))


def test_no_event_spans_a_change_of_driver_or_lasts_over_a_minute(tmp_path):
    table = PLATOON.assign(Driver2=np.where(PLATOON.index < 300, "ACC", "Human"))
    events = reading.events("openacc", write_openacc(table, tmp_path / "run.csv"))
    steps = events[events["follower"] == "2"].groupby("follower_type", observed=True).size()
    assert steps.to_dict() == {"av": 300, "human": len(table) - 300}
    assert 30 < events["time"].max() <= 60


def test_a_car_that_is_in_several_files_has_one_split(tmp_path):
    for lane in (1, 2):
        write_openacc(openacc_table(motorway(3, (lane,))).dropna(), tmp_path / f"day{lane}.csv")
    firsts = reading.events("openacc", tmp_path).drop_duplicates(["scene", "follower"])
    assert split_keys(firsts["driver"]).groupby(firsts["follower"]).nunique().to_dict() == {"2": 1, "3": 2}


def test_rows_around_a_jump_in_position_are_dropped_and_counted(tmp_path):
    table = PLATOON.assign(E2=PLATOON["E2"] + np.where(PLATOON.index >= 400, 5, 0))
    (recording,) = reading.recordings("openacc", write_openacc(table, tmp_path / "run.csv"))
    assert recording.dropped == {"satellite position jumps": 21}
    kept = recording.rows.query("track == 2")["time"]
    assert set(table["Time"]) - set(kept) == set(table["Time"][390:411])


def test_shuffled_and_repeated_rows_change_nothing(tmp_path):
    bent = PLATOON.assign(**{f"N{i}": 30 * np.sin(PLATOON[f"E{i}"] / 100) + i for i in (1, 2, 3)})
    untidy = pd.concat([bent, bent[::3]]).sample(frac=1, random_state=0)
    found = [
        reading.events("openacc", write_openacc(table, tmp_path / "run.csv")) for table in (bent, untidy)
    ]
    pd.testing.assert_frame_equal(*found)


@pytest.mark.parametrize("columns", [["N2"], ["IVS1", "IVS2"]])
def test_missing_positions_or_gaps_are_named(tmp_path, columns):
    with pytest.raises(InputError, match=f"no column named {', '.join(columns)}"):
        reading.rows("openacc", write_openacc(PLATOON.drop(columns=columns), tmp_path / "run.csv"))

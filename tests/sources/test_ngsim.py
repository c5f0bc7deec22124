import numpy as np
import pandas as pd
import pytest

from followlab.core.errors import InputError
from tests.sources import reading
from tests.sources.traffic import motorway
from tests.sources.writers import NGSIM_START_MS, ngsim_table, write_csv, write_ngsim

TRAFFIC = motorway(vehicles=2, lanes=(1,), road_m=100)


def test_a_row_is_converted_from_feet_with_x_along_the_road(tmp_path):
    path = tmp_path / "trajectories-0400-0415.txt"
    path.write_text(
        "  7  12  884 1113433136100  10.0  100.0 6042842.1 2133117.6  15.0 6.0 3 12.5 0.0 2 0 0 0.0 0.0\n"
    )
    (recording,) = reading.recordings("ngsim", path)
    row = recording.rows.iloc[0]
    assert recording.position == "front"
    assert row[["time", "x", "y", "length", "width"]].tolist() == pytest.approx(
        [1.2, 30.48, -3.048, 4.572, 1.8288]
    )
    assert row[["track", "kind", "lane", "automated", "road"]].tolist() == [7, "truck", "2", "no", "freeway"]


def test_the_three_layouts_agree_and_tell_the_road_type(tmp_path):
    portal, freeway, arterial = (
        reading.rows("ngsim", write_ngsim(TRAFFIC, tmp_path / f"{layout}.txt", layout))
        for layout in ("portal", "freeway", "arterial")
    )
    for other in (freeway, arterial):
        pd.testing.assert_frame_equal(*(rows.drop(columns=["scene", "road"]) for rows in (portal, other)))
    assert [rows["road"][0] for rows in (portal, freeway, arterial)] == [
        "freeway",
        "freeway",
        "surface_street",
    ]


def test_a_shuffled_portal_file_splits_by_site_and_period(tmp_path, monkeypatch):
    monkeypatch.setattr("followlab.sources.tabular.text_cells.BLOCK_BYTES", 1 << 14)
    parts = [("i-80", 0), ("i-80", 11_700), ("us-101", 0)]
    table = pd.concat(ngsim_table(TRAFFIC, site, NGSIM_START_MS + later) for site, later in parts)
    table = table.sample(frac=1, random_state=0, ignore_index=True)
    table.loc[::3, "Location"] = table["Location"].str.upper()
    found = reading.recordings("ngsim", write_csv(table, tmp_path / "all.csv"))
    assert [one.name for one in found] == [f"all/{site}/{NGSIM_START_MS + later}" for site, later in parts]
    assert [len(one.rows) for one in found] == [len(TRAFFIC)] * 3


def thinned(table, every):
    kept = table[table["Frame_ID"] % every == 0]
    return kept.assign(Frame_ID=kept["Frame_ID"] // every + 1)


def test_a_thinned_and_renumbered_copy_gives_the_same_events(tmp_path):
    table = ngsim_table(motorway(vehicles=3, lanes=(1,)))
    whole, thin = (
        reading.events("ngsim", write_csv(rows, tmp_path / "i80.csv")).groupby("follower")[["gap", "speed"]]
        for rows in (table, thinned(table, 5))
    )
    assert thin.size().tolist() == pytest.approx(whole.size().tolist(), abs=10)
    assert thin.mean().to_numpy() == pytest.approx(whole.mean().to_numpy(), abs=0.1)


@pytest.mark.parametrize("column", ["Frame_ID", "Global_Time"])
def test_frames_counted_per_vehicle_or_a_clock_in_nanoseconds_change_no_time(tmp_path, column):
    table = thinned(ngsim_table(motorway(vehicles=3, lanes=(1,))), 5)
    saved = {"Frame_ID": table.groupby("Vehicle_ID").cumcount(), "Global_Time": table["Global_Time"] * 10**6}
    path = write_csv(table.assign(**{column: saved[column]}), tmp_path / "i80.csv")
    (recording,) = reading.recordings("ngsim", path)
    time, clock = recording.rows["time"].to_numpy(), table["Global_Time"].to_numpy()
    assert time - time[0] == pytest.approx((clock - clock[0]) / 1000)


def test_each_site_and_period_keeps_its_own_rate(tmp_path):
    parts = [("i-80", 0, 5), ("i-80", 11_700, 1), ("i-80", 900_000, 2), ("us-101", 0, 10)]
    tables = [thinned(ngsim_table(TRAFFIC, site, NGSIM_START_MS + later), n) for site, later, n in parts]
    path = write_csv(pd.concat(tables).sample(frac=1, random_state=0), tmp_path / "all.csv")
    for recording, table in zip(reading.recordings("ngsim", path), tables, strict=True):
        time, clock = np.sort(recording.rows["time"]), np.sort(table["Global_Time"])
        assert time - time[0] == pytest.approx((clock - clock[0]) / 1000)
        assert recording.own_ids and set(recording.rows["scene"]) == {recording.name}


def test_the_clock_wins_over_frames_that_keep_no_rate(tmp_path):
    table = ngsim_table(TRAFFIC)
    table["Frame_ID"] = np.arange(len(table)) ** 2
    time = reading.rows("ngsim", write_csv(table, tmp_path / "i80.csv"))["time"]
    assert (time - time[0]).tolist() == pytest.approx((TRAFFIC["time"] - TRAFFIC["time"][0]).tolist())


@pytest.mark.parametrize(
    "clock",
    [lambda ms: ms.round(-3), lambda ms: ms / 1000, lambda ms: ms * 10**6, lambda ms: ms + ms // 100 % 3 * 9],
    ids=["rounded to seconds", "in seconds", "in nanoseconds", "jittering"],
)
def test_a_rewritten_clock_leaves_one_period_at_10_hz(tmp_path, clock):
    table = ngsim_table(TRAFFIC)
    table["Global_Time"] = clock(table["Global_Time"])
    (recording,) = reading.recordings("ngsim", write_csv(table, tmp_path / "i80.csv"))
    assert recording.rows["time"].tolist() == pytest.approx(TRAFFIC["time"].tolist(), abs=0.03)


def test_a_row_without_a_clock_is_handed_on_to_be_counted(tmp_path):
    table = ngsim_table(TRAFFIC)
    table.loc[5, "Global_Time"] = np.nan
    rows = reading.rows("ngsim", write_csv(table, tmp_path / "i80.csv"))
    assert len(rows) == len(TRAFFIC)
    assert rows.index[rows["time"].isna()].tolist() == [5]


def test_a_rounded_clock_is_harmless_in_one_period_and_refused_in_two(tmp_path):
    one = ngsim_table(TRAFFIC).assign(Global_Time="1.11343E+12")
    (recording,) = reading.recordings("ngsim", write_csv(one, tmp_path / "one.csv"))
    assert recording.rows["time"].tolist() == pytest.approx(TRAFFIC["time"].tolist())
    two = pd.concat([one, one.assign(Local_Y=one["Local_Y"] + 50)])
    with pytest.raises(InputError, match="several periods, but Global_Time"):
        reading.recordings("ngsim", write_csv(two, tmp_path / "two.csv"))


def test_text_of_another_width_is_refused(tmp_path):
    (tmp_path / "reconstructed.txt").write_text("1 2 3 4 5 6 7 8 9 10\n")
    with pytest.raises(InputError, match="nor a row of 18 or 24 numbers"):
        reading.recordings("ngsim", tmp_path)


def test_a_cut_text_file_is_refused_with_its_line(tmp_path):
    path = write_ngsim(TRAFFIC, tmp_path / "cut.txt", "freeway")
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(InputError, match=f"line {len(TRAFFIC)}: .* cut off"):
        reading.recordings("ngsim", path)


def test_a_copy_in_metres_is_refused(tmp_path):
    path = write_csv(ngsim_table(TRAFFIC).assign(v_length=4.5), tmp_path / "metric.csv")
    with pytest.raises(InputError, match="NGSIM is in feet"):
        reading.recordings("ngsim", path)


def test_an_intersection_is_no_lane(tmp_path):
    path = write_csv(ngsim_table(TRAFFIC[:3], "peachtree").assign(Lane_ID=[1, 0, 9999]), tmp_path / "a.csv")
    assert reading.rows("ngsim", path)["lane"].isna().tolist() == [False, True, True]

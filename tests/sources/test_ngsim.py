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
    monkeypatch.setattr("followlab.sources.text_cells.BLOCK_BYTES", 1 << 14)
    parts = [("i-80", 0), ("i-80", 11_700), ("us-101", 0)]
    table = pd.concat(ngsim_table(TRAFFIC, site, NGSIM_START_MS + later) for site, later in parts)
    table = table.sample(frac=1, random_state=0, ignore_index=True)
    table.loc[::3, "Location"] = table["Location"].str.upper()
    found = reading.recordings("ngsim", write_csv(table, tmp_path / "all.csv"))
    assert [one.name for one in found] == [f"all/{site}/{NGSIM_START_MS + later}" for site, later in parts]
    assert [len(one.rows) for one in found] == [len(TRAFFIC)] * 3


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

import pandas as pd
import pytest

from followlab.core.errors import InputError
from tests.sources import reading
from tests.sources.traffic import motorway
from tests.sources.writers import tgsim_table, write_csv

TRAFFIC = motorway(vehicles=4, lanes=(1,), road_m=60)


@pytest.mark.parametrize("site", ["i90", "i294", "i395", "foggy_bottom"])
def test_each_set_gives_its_kinds_and_automated_vehicles(tmp_path, site):
    rows = reading.rows("tgsim", write_csv(tgsim_table(TRAFFIC, site), tmp_path / "rows.csv"))
    assert rows["kind"].tolist() == TRAFFIC["kind"].tolist()
    assert rows["automated"].tolist() == TRAFFIC["automated"].tolist()
    assert rows["y"].tolist() == pytest.approx((TRAFFIC["y"] - 100).tolist())
    assert set(rows["road"]) == {"surface_street" if site == "foggy_bottom" else "freeway"}


def test_foggy_bottom_has_road_users_on_foot_and_on_two_wheels(tmp_path):
    table = tgsim_table(TRAFFIC[:8], "foggy_bottom").assign(type_most_common=range(8))
    kinds = reading.rows("tgsim", write_csv(table, tmp_path / "rows.csv"))["kind"].tolist()
    assert kinds == ["pedestrian", "bicycle", "bicycle", "car", "car", "motorcycle", "bus", "truck"]


def test_every_set_and_run_is_a_scene_and_a_context(tmp_path):
    write_csv(pd.concat(tgsim_table(TRAFFIC, "i294", run) for run in (1, 3)), tmp_path / "i294.csv")
    write_csv(tgsim_table(TRAFFIC, "i395"), tmp_path / "i395.csv")
    rows = reading.rows("tgsim", tmp_path)
    sizes = dict.fromkeys(["i294/run-1", "i294/run-3", "i395"], len(TRAFFIC))
    assert rows["scene"].value_counts().to_dict() == rows["context"].value_counts().to_dict() == sizes


def test_a_placeholder_goes_only_where_a_real_row_stands_beside_it(tmp_path):
    real = tgsim_table(TRAFFIC, "i395")
    made_up = real[10:13].assign(speed_kf=0, acceleration_kf=-20, length_smoothed=15, type_most_common=2)
    table = pd.concat([made_up, real.drop(index=12)])
    (recording,) = reading.recordings("tgsim", write_csv(table, tmp_path / "i395.csv"))
    assert recording.dropped == {"placeholder beside a real row": 2}
    assert len(recording.rows) == len(real)
    assert (recording.rows["length"] == 15).sum() == 1


@pytest.mark.parametrize(
    ("site", "column", "named"),
    [("i90", "run_index", "run_index"), ("i90", "av", "av"), ("foggy_bottom", "speed_kf_x", "speed_kf")],
)
def test_a_set_that_cannot_be_told_is_refused(tmp_path, site, column, named):
    path = write_csv(tgsim_table(TRAFFIC, site).drop(columns=column), tmp_path / "rows.csv")
    with pytest.raises(InputError, match=f"no column named {named}"):
        reading.rows("tgsim", path)

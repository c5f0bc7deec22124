"""One simulated motorway, written in every format, must give the events that it is known to hold."""

import numpy as np
import pandas as pd
import pytest

from tests.sources import reading, waymo_writers, writers
from tests.sources.traffic import distance_and_speed, length_of, motorway, pairs

GAP_M, SPEED_MS, STEPS = 0.05, 0.1, 2  # the tolerances that docs/data.md states
TRAFFIC = motorway()


def ngsim(layout):
    return lambda folder: reading.events("ngsim", writers.write_ngsim(TRAFFIC, folder / "all.txt", layout))


def tgsim(site):
    table = writers.tgsim_table(TRAFFIC, site)
    return lambda folder: reading.events("tgsim", writers.write_csv(table, folder / "all.csv"))


def highd(folder):
    return reading.events("highd", writers.write_highd(motorway(rate=25), folder))


def openacc(folder):
    for lane, platoon in TRAFFIC.groupby("lane"):
        writers.write_openacc(writers.openacc_table(platoon), folder / f"{lane}.csv")
    events = reading.events("openacc", folder)
    lane = events["scene"].astype(int)
    return events.assign(
        **{name: 10 * (events[name].astype(int) - 1) + lane for name in ("follower", "leader")}
    )


def table(rows, layout, names, **settings):
    columns = {name: name for name in names.split()} | settings.pop("columns", {})
    description = {"layout": layout, "length_unit": "m", "position": "centre", "columns": columns, **settings}
    return lambda folder: reading.events("table", writers.write_csv(rows, folder / "all.csv"), description)


def waymo(env, write, tracks=TRAFFIC, **rules):
    """Perception lasts only while Waymo's car is there, so one drives along beside the motorway."""
    time = np.unique(tracks["time"])
    car = {"track": 999, "time": time, "x": 10 * time, "y": 30.0, "heading": 0.0, "speed": 10.0}
    car |= {"length": 5.286, "width": 2.3, "kind": "car", "automated": "yes"}
    watched = pd.concat([tracks.assign(automated="no"), pd.DataFrame(car)], ignore_index=True)
    return lambda folder: reading.events(env, write(watched, folder / "all.tfrecord"), **rules)


FORMATS = {
    **{f"ngsim {layout}": ngsim(layout) for layout in ("portal", "freeway", "arterial")},
    **{f"tgsim {site}": tgsim(site) for site in ("i90", "i294", "i395", "foggy_bottom")},
    "highd": highd,
    "openacc": openacc,
    "sumo": lambda folder: reading.events("sumo", writers.write_sumo(TRAFFIC, folder)),
    "waymo scenario": waymo("waymo_motion", waymo_writers.write_scenario),
    "waymo frames": waymo("waymo_perception", waymo_writers.write_frames),
    "waymo parquet": waymo(
        "waymo_perception", lambda rows, path: waymo_writers.write_parquet(rows, path.parent)
    ),
    "table without lanes": table(TRAFFIC, "tracks", "track time x y length width kind"),
    "table without y": table(TRAFFIC, "tracks", "track time x lane length"),
    "table at 30 Hz": table(motorway(rate=30), "tracks", "track time x y lane length"),
    "table of pairs": table(
        pairs(TRAFFIC), "pairs", "leader time x leader_x length leader_length", columns={"follower": "track"}
    ),
}


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_true_events(tmp_path, name):
    assert_true_events(FORMATS[name](tmp_path), TRAFFIC)


def test_a_nine_second_waymo_example_gives_the_true_events_under_a_shorter_rule(tmp_path):
    clip = TRAFFIC[TRAFFIC["time"].between(20, 29)]
    assert_true_events(
        waymo("waymo_motion", waymo_writers.write_example, clip, min_duration_s=8)(tmp_path), clip
    )


def assert_true_events(events, tracks):
    events = events.astype({"follower": int, "leader": int})
    truth = dict(list(pairs(tracks).groupby(["track", "leader"])))
    found = dict(list(events.groupby(["follower", "leader"])))
    assert found.keys() == truth.keys()
    assert events["event"].nunique() == len(truth) == 15
    for pair, event in found.items():
        assert abs(len(event) - len(truth[pair])) <= STEPS
        assert any(is_close(event, pair[0], truth[pair]["time"].min() + step / 10) for step in (0, 1)), pair


def is_close(event, follower, start):
    """Whether the event is the true motion from `start`; resampling can lose a track's first step."""
    place, lane = divmod(follower, 10)
    (ahead, leader_speed), (behind, speed) = (
        distance_and_speed(lane, n, start + event["time"].to_numpy()) for n in (place - 1, place)
    )
    gap = ahead - behind - (length_of(place) + length_of(place - 1)) / 2
    errors = (event[["gap", "speed", "leader_speed"]] - np.column_stack([gap, speed, leader_speed])).abs()
    return (errors.max() < [GAP_M, SPEED_MS, SPEED_MS]).all()


def test_formats_agree_on_the_events_around_a_lane_change(tmp_path):
    tracks = motorway(lanes=(1, 2), road_m=900, lane_change=True)
    one_dimensional = table(tracks, "tracks", "track time x lane length")
    found = [
        reading.events("ngsim", writers.write_ngsim(tracks, tmp_path / "ngsim.csv")),
        reading.events("tgsim", writers.write_csv(writers.tgsim_table(tracks), tmp_path / "tgsim.csv")),
        reading.events(
            "highd",
            writers.write_highd(motorway(lanes=(1, 2), road_m=900, rate=25, lane_change=True), tmp_path),
        ),
        one_dimensional(tmp_path),
    ]
    steps = pd.concat([events.groupby(["follower", "leader"]).size() for events in found], axis=1)
    assert {("32", "22"), ("32", "12"), ("22", "12")} <= set(steps.index)
    assert (steps.max(axis=1, skipna=False) - steps.min(axis=1) <= STEPS).all(), steps

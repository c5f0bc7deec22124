import numpy as np
import pandas as pd
import pytest

from followlab import load, read_events
from followlab.core.errors import InputError
from tests.known_drivers import simulated_events

EVENTS = simulated_events(count=12, seconds=16)[["event", "time", "gap", "speed", "leader_speed"]]
COLUMNS = {
    "follower": "event",
    "time": "time",
    "spacing": "gap",
    "speed": "speed",
    "leader_speed": "leader_speed",
}
PAIRS = {"layout": "pairs", "columns": COLUMNS, "spacing": "net", "length_unit": "m"}
STATES = ["gap", "speed", "leader_speed"]


def comparable(events):
    text = events.astype(dict.fromkeys(events.select_dtypes(exclude="number"), "str"))
    return text.sort_values(["event", "time"], ignore_index=True)


def assert_as_the_pipeline(events, kedro_run, out, source, **parameters):
    finished = kedro_run(f"--env={source}", "--pipeline=clustering", **parameters)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    stored = pd.concat(load(f"{part}_events", source, out=out) for part in ("training", "test"))
    assert events["style"].nunique() == 2
    pd.testing.assert_frame_equal(comparable(events), comparable(stored))


@pytest.mark.slow
def test_the_demo_gives_the_pipelines_events_splits_and_styles(kedro_run, tmp_path):
    events = read_events(source="demo", split_seed=2, extraction={"max_gap_m": 60})
    changes = {"split_seed": 2, "extraction.max_gap_m": 60}
    assert_as_the_pipeline(events, kedro_run, tmp_path / "out", "demo", **changes)


@pytest.mark.slow
def test_real_recordings_give_the_pipelines_events(kedro_run, tmp_path, waymo_data):
    events = read_events(raw := waymo_data / "events", "waymo_events")
    assert_as_the_pipeline(events, kedro_run, tmp_path / "out", "waymo_events", raw=raw)


@pytest.mark.parametrize(
    "as_kept",
    [
        lambda table: table,
        lambda table: table.sample(frac=1, random_state=0).set_index(["event", "time"]),
        lambda table: (
            table.astype(object).rename(columns=str.title).assign(note=[1, *"x" * (len(table) - 1)])
        ),
        lambda table: table.convert_dtypes().astype({"event": "category"}),
    ],
)
def test_a_dataframe_of_pairs_reads_as_its_file_does(as_kept, tmp_path):
    EVENTS.to_csv(path := tmp_path / "table.csv", index=False)
    events = read_events(as_kept(EVENTS), **PAIRS)
    pd.testing.assert_frame_equal(events, read_events(path, **PAIRS))
    np.testing.assert_allclose(events[STATES], EVENTS[STATES], rtol=1e-6)


@pytest.mark.slow
def test_a_dataframe_of_tracks_in_feet_gives_the_known_gaps():
    time = np.arange(200) / 10
    ahead = np.cumsum([0, 20, 25, 30, 35])
    cars = [
        pd.DataFrame({"id": i, "t": time, "x": (x + (10 + i / 10) * time) / 0.3048})
        for i, x in enumerate(ahead)
    ]
    columns = {"track": "id", "time": "t", "x": "x", "lane": {"value": 1}}
    description = {"columns": columns, "length_unit": "ft", "position": "front", "vehicle_length": 5}
    events = read_events(pd.concat(cars), layout="tracks", **description)
    np.testing.assert_allclose(events.groupby("event")["gap"].first(), [15, 20, 25, 30], atol=1e-3)


def test_a_table_of_events_is_dealt_to_splits_once_and_left_as_it_was():
    before = EVENTS.copy()
    events = read_events(EVENTS)
    pd.testing.assert_frame_equal(EVENTS, before)
    np.testing.assert_allclose(events[STATES], EVENTS[STATES])
    assert set(events["split"]) == {"train", "validation", "test"}
    assert events.groupby("driver")["split"].nunique().max() == 1
    assert read_events(events, split_seed=5)["split"].equals(events["split"])
    assert not read_events(EVENTS, split_seed=5)["split"].equals(events["split"])


@pytest.mark.parametrize(
    ("data", "arguments", "message"),
    [
        ("a.csv", {}, "Name the format with `source=`"),
        ("a.csv", {"source": "ngsm"}, "Did you mean 'ngsim'"),
        ("memory://a.csv", {"source": "ngsim"}, "reads local files"),
        ("absent.csv", {"source": "ngsim"}, "absent.csv does not exist"),
        (None, {"source": "ngsim"}, "Name the file or folder"),
        (
            None,
            {"source": "demo", "extraction": {"min_duration": 3}},
            "Did you mean 'extraction.min_duration_s'",
        ),
        (None, {"source": "demo", "pair": "av"}, "Did you mean 'pairs'"),
        (None, {"source": "demo", "layout": "pairs"}, "knows its own columns"),
        (EVENTS, {"source": "ngsim"}, "reads files"),
        (EVENTS, {"pairs": "av"}, "No event matches pairs=av"),
        (EVENTS, {"extraction": {"min_duration_s": 20}}, "do not act on a table of events"),
        (EVENTS, PAIRS | {"length_unit": None}, "length_unit"),
        (EVENTS.drop(columns="gap"), {}, "needs the column gap"),
        (EVENTS.drop(columns="gap"), PAIRS, "^The DataFrame.*gap"),
        (EVENTS.assign(gap="far"), PAIRS, "^The DataFrame, row 1, column gap"),
        (pd.concat([EVENTS, EVENTS["gap"]], axis=1), PAIRS, "Two columns are named gap"),
        (EVENTS.assign(speed=EVENTS["speed"] * 3.6, leader_speed=EVENTS["leader_speed"] * 3.6), {}, "unit"),
        (EVENTS.to_numpy(), PAIRS, "a path or a DataFrame"),
    ],
)
def test_a_mistake_is_named(data, arguments, message):
    with pytest.raises(InputError, match=message):
        read_events(data, **arguments)

import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import followlab
from followlab.core.errors import InputError
from followlab.events.settings import ExtractionSettings
from followlab.pipelines.events.nodes import assess_quality, extract, gather_events
from followlab.pipelines.ingestion.nodes import ingest
from followlab.sources.ingest import read_tracks
from followlab.sources.reader import Reader, find_input_files
from followlab.sources.registry import READERS
from followlab.sources.settings import SourceSettings
from followlab.tracks.schema import Recording
from followlab.tracks.settings import TrackSettings
from tests.tracks.scenes import car


def read_runs(file, source):
    for name, rows in pd.read_csv(file.path).groupby("scene"):
        yield Recording(f"{file.name}/{name}", rows)


READER = Reader(("*.csv", "shards/*.tfrecord*"), read_runs, "Ask the lab for it.")
SOURCE = SourceSettings(format="lab", reader=f"{__name__}:READER", simulated=True)


def gathered(tracks, **rules):
    settings = ExtractionSettings(**rules)
    return gather_events(*extract(tracks, settings), settings, SOURCE.label)


def write(path, *scenes, **columns):
    starts = (("a", 0), ("b", 30))
    cars = [car(name, start + scene, scene=scene, **columns) for scene in scenes for name, start in starts]
    pd.concat([*cars, cars[0].iloc[:3]]).to_csv(path, index=False)


def test_files_are_found_in_any_case_and_depth_and_hidden_ones_are_not(tmp_path):
    names = ["A.CSV", "b/c.csv.gz", "Shards/x.tfrecord-00001-of-00009", "x.tfrecord", ".a/d.csv", "._A.csv"]
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert [file.name for file in find_input_files(tmp_path, READER)] == ["A", names[2], "b/c"]
    assert [file.name for file in find_input_files(tmp_path / "x.tfrecord", READER)] == ["x"]


def test_missing_data_gets_a_message_that_says_how_to_get_it(tmp_path):
    with pytest.raises(InputError, match="nowhere does not exist. Ask the lab"):
        read_tracks(tmp_path / "nowhere", SOURCE)
    with pytest.raises(InputError, match=r"holds no file named \*.csv.*Ask the lab"):
        read_tracks(tmp_path, SOURCE)


def test_a_reader_is_used_with_or_without_a_format(tmp_path):
    write(tmp_path / "a.csv", 1)
    for given, label in [({}, "test_ingest"), ({"format": "demo"}, "demo")]:
        source = SourceSettings(reader=SOURCE.reader, **given)
        assert set(read_tracks(tmp_path, source)[1]["data"]) == {label}
        assert SourceSettings(**source.model_dump()) == source
    assert SourceSettings(**SourceSettings().model_dump() | {"format": "sumo"}) == SourceSettings(
        format="sumo"
    )


@pytest.mark.parametrize(
    ("reader", "message"),
    [("lab.py", "must have the form"), ("no_such_lab:READER", "cannot be imported"), ("os:getcwd", "is no ")],
)
def test_a_wrong_reader_is_named(tmp_path, reader, message):
    with pytest.raises(ValueError, match=message):
        read_tracks(tmp_path, SourceSettings(reader=reader))


def test_an_error_names_the_file_and_the_recording(tmp_path):
    write(tmp_path / "a.csv", 1, width=6.0)
    with pytest.raises(InputError, match=r"a.csv \(a/1\): The median car is 6.0 m wide"):
        read_tracks(tmp_path, SOURCE)


def test_a_source_with_no_usable_row_says_why(tmp_path):
    write(tmp_path / "a.csv", 1, y=None)
    with pytest.raises(InputError, match="no usable track.*405 rows dropped: empty time, x or y"):
        ingest(tmp_path, SOURCE, SOURCE.label, TrackSettings())


def test_the_stages_add_up_over_files_and_recordings(tmp_path):
    write(tmp_path / "a.csv", 3, 4)
    write(tmp_path / "b.csv", 1)
    write(tmp_path / "short.csv", 2, seconds=5)
    tracks, track_quality, _ = ingest(tmp_path, SOURCE, SOURCE.label, TrackSettings())
    assert len(tracks) == 4 and track_quality.equals(read_tracks(tmp_path, SOURCE)[1])

    events, funnel, left_out = gathered(tracks)
    assert events["event"].unique().tolist() == ["1/a-b@0", "3/a-b@0", "4/a-b@0"]
    assert funnel.iloc[-1][["steps_removed", "steps_left", "long_enough"]].tolist() == [51, 603, 3]
    none, funnel, _ = gathered(tracks, min_duration_s=30)
    assert re.search(r"longest track lasts 20.1 s \(scene . of [ab]", none.reason) and len(funnel)

    quality = assess_quality(track_quality, events, left_out)
    value = quality.set_index("measure")["value"]
    assert value[["rows read", "rows dropped: repeat of an id and time", "rows kept"]].tolist() == [
        1317,
        9,
        1308,
    ]
    assert value["replay error, m²"] < 1e-6
    assert set(quality["data"]) == set(funnel["data"]) == {"lab (simulated)"}


def test_speeds_that_contradict_the_gaps_are_refused(tmp_path):
    rows = pd.concat([car("a").assign(speed=15.0), car("b", 30).assign(speed=16.0)])
    rows.to_csv(tmp_path / "a.csv")
    with pytest.raises(InputError, match="gaps contradict the speeds"):
        gathered(ingest(tmp_path, SOURCE, SOURCE.label, TrackSettings())[0])


def test_a_built_in_source_is_one_file_and_one_line(tmp_path, monkeypatch):
    monkeypatch.setitem(READERS, "lab", SOURCE.reader)
    (raw := tmp_path / "raw").mkdir()
    write(raw / "a.csv", 1, 2, 3, 4)
    expected = [f"{scene}/a-b@0" for scene in (1, 2, 3, 4)]
    assert sorted(followlab.read_events(raw, source="lab")["event"].unique()) == expected

    # In a process of its own, since opening a project configures Kedro for good.
    script = f"""
import followlab, followlab.sources.registry
followlab.sources.registry.READERS["lab"] = {SOURCE.reader!r}
followlab.run("events", env="lab", raw={str(raw)!r}, out={str(tmp_path / "out")!r})
"""
    subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[2], check=True)
    (stored,) = (tmp_path / "out").glob("*/lab/events.parquet/*/events.parquet")
    assert sorted(pd.read_parquet(stored)["event"].unique()) == expected

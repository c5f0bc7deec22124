import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from kedro.io import DatasetError

from followlab.core.errors import InputError, Unavailable
from followlab.workflow import VersionedDataset
from followlab.workflow.cache.tasks import map_partitions
from followlab.workflow.datasets.versioned import versions_in

CSV, PARQUET, JSON, TEXT = (
    "pandas.CSVDataset",
    "pandas.ParquetDataset",
    "json.JSONDataset",
    "text.TextDataset",
)

OLD, NEW = "2020-01-01T00.00.00.000Z", "2020-01-02T00.00.00.000Z"
TABLE = pd.DataFrame(
    {
        "id": ["007", "NA", "=SUM(A1)", None],
        "kind": pd.Categorical(["1", "-2", "1", "1"]),
        "gap": [0.1 + 0.2, np.nan, -1e-300, np.inf],
        "count": [1, 2, 3, 2**62],
        "maybe": pd.array([1, None, 3, 4], dtype="Int64"),
        "crashed": [True, False, True, False],
    }
)


def stored(kind, path, value, version=OLD):
    dataset = VersionedDataset(path.as_posix(), kind)
    dataset.pin(version)
    dataset.save(value)
    return dataset


@pytest.mark.parametrize("name", ["t.csv", "t.parquet"])
@pytest.mark.parametrize("rows", [4, 0])
def test_a_table_comes_back_unchanged(tmp_path, name, rows):
    dataset = stored(CSV if name == "t.csv" else PARQUET, tmp_path / name, TABLE[:rows])
    pd.testing.assert_frame_equal(dataset.load(), TABLE[:rows], check_categorical=bool(rows))
    assert dataset.preview()["columns"] == list(TABLE)


@pytest.mark.parametrize("kind", [CSV, PARQUET])
def test_labels_and_times_survive_and_what_could_not_be_read_back_is_refused(tmp_path, kind):
    times = pd.to_datetime(["2020-01-01 12:00:00.5", None])
    table = pd.DataFrame({"at": times, "utc": times.tz_localize("UTC"), "for": times - times[0]}, ["a", "b"])
    pd.testing.assert_frame_equal(stored(kind, tmp_path / "t", table).load(), table.reset_index())
    with pytest.raises(DatasetError, match="one row of column names"):
        stored(kind, tmp_path / "u", TABLE.groupby("crashed")[["gap"]].agg(["min", "max"]))
    with pytest.raises(DatasetError, match="saved once a run"):
        stored(kind, tmp_path / "t", table)


def test_a_stored_csv_is_plain(tmp_path):
    table = pd.read_csv(stored(CSV, tmp_path / "t.csv", TABLE.set_index("count")).path())
    assert list(table["count"]) == list(TABLE["count"])
    assert table["id"][2] == "'=SUM(A1)"


@given(st.lists(st.text("'=-,\"\r\n é0", min_size=1), min_size=1, max_size=4))
def test_any_text_survives_csv(tmp_path_factory, cells):
    dataset = stored(CSV, tmp_path_factory.mktemp("csv") / "t.csv", pd.DataFrame({"id": cells}))
    assert list(dataset.load()["id"]) == cells


@pytest.mark.parametrize(
    ("kind", "value", "loaded"),
    [
        (JSON, {"a": np.arange(2), "b": np.float32(0.5), "c": np.nan}, {"a": [0, 1], "b": 0.5, "c": None}),
        (TEXT, "é\r\n", "é\r\n"),
        ("bytes", b"\0", b"\0"),
        ("folder", {"a/b.txt": "x", "c": b"y"}, {"a/b.txt": b"x", "c": b"y"}),
        ("folder", {}, {}),
        ("figure", {"data": [{"x": [1]}], "layout": {}}, {"data": [{"x": [1]}], "layout": {}}),
        (CSV, Unavailable("no vehicle"), Unavailable("no vehicle")),
    ],
)
def test_each_type_comes_back(tmp_path, kind, value, loaded):
    stored(kind, tmp_path / "[x]", value)
    assert VersionedDataset(str(tmp_path / "[x]"), kind).load() == loaded


@pytest.mark.parametrize("kind", [CSV, "partitions", JSON, "figure", "folder"])
def test_a_preview_says_why_there_is_nothing_to_see(tmp_path, kind):
    assert "No run has stored" in str(VersionedDataset(str(tmp_path / "x"), kind).preview())
    assert "no vehicle" in str(stored(kind, tmp_path / "x", Unavailable("no vehicle")).preview())


def test_a_failed_save_leaves_the_earlier_version_newest(tmp_path):
    stored("folder", tmp_path / "f", {"a": "1"})
    with pytest.raises(DatasetError, match="would lead out"):
        stored("folder", tmp_path / "f", {"a": "2", "../../../b": "3"}, NEW)
    assert [path.name for path in (tmp_path / "f").iterdir()] == versions_in(tmp_path / "f") == [OLD]
    assert not (tmp_path / "b").exists()


def test_a_newer_format_is_refused_by_name(tmp_path):
    dataset = stored(CSV, tmp_path / "t.csv", TABLE)
    dataset.path().with_name("about.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(DatasetError, match=r"t\.csv/.*about\.json has format version 2"):
        dataset.load()


def test_any_kedro_dataset_can_be_wrapped(tmp_path):
    kind = {"type": "yaml.YAMLDataset", "save_args": {"default_flow_style": True}}
    dataset = stored(kind, tmp_path / "a.yml", {"a": [1]})
    assert dataset.load() == {"a": [1]} and dataset.path().read_text() == "{a: [1]}\n"


def test_an_old_manifest_keeps_its_own_partitions(tmp_path):
    first = stored("partitions", tmp_path / "t.json", {"a": TABLE[:1], "b": TABLE[1:]})
    second = stored("partitions", tmp_path / "t.json", {"b": TABLE[1:]}, NEW)
    pd.testing.assert_frame_equal(first.load().concat(), TABLE)
    assert list(second.load()) == ["b"]
    assert list(second.load()["b"].load(["gap", "absent"])) == ["gap"]
    assert len(list((tmp_path / "partitions").iterdir())) == 2


def test_an_item_may_yield_several_partitions():
    def split(size):
        for row in range(size):
            yield {"rows": TABLE[row : row + 1]}

    parts = map_partitions(split, {"none": 0, "two": 2})["rows"]
    assert {name: part.rows for name, part in parts.items()} == {"two": 1, "two#2": 1}


def test_a_file_that_changes_while_it_is_read_is_refused(tmp_path):
    def read(path):
        path.write_text("longer")
        return {"rows": TABLE}

    (tmp_path / "raw").write_text("1")
    with pytest.raises(InputError, match="changed while it was being read"):
        map_partitions(read, {"raw": tmp_path / "raw"})

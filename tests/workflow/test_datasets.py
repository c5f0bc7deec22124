import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from kedro.io import DatasetError

from followlab.core.errors import InputError, Unavailable
from followlab.workflow.datasets import parquet
from followlab.workflow.datasets.formats import Bytes, Figure, Folder, Json, Partitioned, Table, Text
from followlab.workflow.datasets.partitions import Partitions, map_partitions
from followlab.workflow.datasets.versioned import versions_in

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
    dataset = kind(path.as_posix())
    dataset.pin(version)
    dataset.save(value)
    return dataset


@pytest.mark.parametrize("name", ["t.csv", "t.parquet"])
@pytest.mark.parametrize("rows", [4, 0])
def test_a_table_comes_back_unchanged(tmp_path, name, rows):
    dataset = stored(Table, tmp_path / name, TABLE[:rows])
    pd.testing.assert_frame_equal(dataset.load(), TABLE[:rows], check_categorical=bool(rows))
    assert dataset.preview()["columns"] == list(TABLE)


def test_a_stored_csv_is_plain(tmp_path):
    table = pd.read_csv(stored(Table, tmp_path / "t.csv", TABLE.set_index("count")).path())
    assert list(table["count"]) == list(TABLE["count"])
    assert table["id"][2] == "'=SUM(A1)"


@given(st.lists(st.text("'=-,\"\r\n é0", min_size=1), min_size=1, max_size=4))
def test_any_text_survives_csv(tmp_path_factory, cells):
    dataset = stored(Table, tmp_path_factory.mktemp("csv") / "t.csv", pd.DataFrame({"id": cells}))
    assert list(dataset.load()["id"]) == cells


@pytest.mark.parametrize(
    ("kind", "value", "loaded"),
    [
        (Json, {"a": np.arange(2), "b": np.float32(0.5), "c": np.nan}, {"a": [0, 1], "b": 0.5, "c": None}),
        (Text, "é\r\n", "é\r\n"),
        (Bytes, b"\0", b"\0"),
        (Folder, {"a/b.txt": "x", "c": b"y"}, {"a/b.txt": b"x", "c": b"y"}),
        (Folder, {}, {}),
        (Figure, {"data": [{"x": [1]}], "layout": {}}, {"data": [{"x": [1]}], "layout": {}}),
        (Table, Unavailable("no vehicle"), Unavailable("no vehicle")),
    ],
)
def test_each_type_comes_back(tmp_path, kind, value, loaded):
    stored(kind, tmp_path / "[x]", value)
    assert kind((tmp_path / "[x]").as_posix()).load() == loaded


@pytest.mark.parametrize("kind", [Table, Partitioned, Json, Figure, Folder])
def test_a_preview_says_why_there_is_nothing_to_see(tmp_path, kind):
    assert "No run has stored" in str(kind((tmp_path / "x").as_posix()).preview())
    assert "no vehicle" in str(stored(kind, tmp_path / "x", Unavailable("no vehicle")).preview())


def test_a_failed_save_leaves_the_earlier_version_newest(tmp_path):
    stored(Folder, tmp_path / "f", {"a": "1"})
    with pytest.raises(DatasetError, match="would lead out"):
        stored(Folder, tmp_path / "f", {"a": "2", "../../../b": "3"}, NEW)
    assert [path.name for path in (tmp_path / "f").iterdir()] == versions_in(tmp_path / "f") == [OLD]
    assert not (tmp_path / "b").exists()


def test_a_newer_format_is_refused_by_name(tmp_path, monkeypatch):
    dataset = stored(Table, tmp_path / "t.csv", TABLE)
    dataset.path().with_name("about.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(DatasetError, match=r"t\.csv/.*about\.json has format version 2"):
        dataset.load()
    with monkeypatch.context() as future:
        future.setattr(parquet, "FORMAT_VERSION", 2)
        parquet.write_parquet(TABLE, tmp_path / "new.parquet")
    with pytest.raises(InputError, match=r"new\.parquet has format version 2"):
        parquet.read_parquet(tmp_path / "new.parquet")


def test_an_old_manifest_keeps_its_own_partitions(tmp_path):
    first = stored(Partitioned, tmp_path / "t.json", Partitions.of({"a": TABLE[:1], "b": TABLE[1:]}))
    second = stored(Partitioned, tmp_path / "t.json", Partitions.of({"b": TABLE[1:]}), NEW)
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

"""Every file under `raw=` is read, is named as left out, or stops the run."""

import bz2
import io
import lzma
import os
import shutil
import tarfile
import zipfile

import pandas as pd
import pytest

from followlab.core.errors import InputError
from followlab.core.listing import list_files
from tests.sources import reading, waymo_writers, writers
from tests.sources.traffic import motorway
from tests.tracks.scenes import car

TABLE = {
    "layout": "tracks",
    "length_unit": "m",
    "position": "centre",
    "columns": {name: name for name in ("track", "time", "x", "y", "length")},
}


def csv(speed):
    rows = pd.concat([car(1, 0, speed, seconds=2), car(2, 30, speed, seconds=2)])
    return rows.drop(columns="scene").to_csv(index=False).encode()


def save(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict):
            with zipfile.ZipFile(folder / name, "w", zipfile.ZIP_DEFLATED) as archive:
                for member, data in content.items():
                    archive.writestr(member, data)
        else:
            (folder / name).write_bytes(content)
    return folder


def tarred(files):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return content.getvalue()


def outcomes(raw, env="table"):
    return reading.ingested(env, raw, TABLE if env == "table" else None)[2]["outcome"].to_dict()


def test_files_are_counted_and_those_that_may_be_recordings_are_named(tmp_path, caplog):
    plain = ["LICENSE", "README.txt", "SHA256SUMS.txt", "b.csv.part", "paper.pdf", "site.png"]
    files = {"a.csv": csv(10), "b.csv.bz2": bz2.compress(csv(11))} | {n: n.encode() for n in plain}
    tracks, counts, table = reading.ingested("table", save(tmp_path, files), TABLE)
    assert set(tracks["scene"]) == {"a", "b"}
    assert table["rows"].to_dict() == {"a.csv": 42, "b.csv.bz2": 42} | dict.fromkeys(plain, 0)
    assert table.index[table["outcome"] == "passed over"].tolist() == plain
    assert counts[["files read", "files passed over", "rows read"]].tolist() == [2, 6, 84]
    assert [name for name in plain if name in caplog.text] == ["b.csv.part"]


def test_what_comes_with_a_download_is_listed_without_a_remark(tmp_path, caplog):
    notes = ["Read me.txt", "MANIFEST.TXT", "Terms of use.txt", "COPYING", "map.osm.bz2"]
    others = dict.fromkeys(notes, b"words\n") | {
        "road.kml": b"1.5,2.5,0\n" * 9,
        "metadata.json": b"[1]," * 99,
    }
    others |= {"all.tar.gz": tarred({"./day/a.csv": csv(10), "Thumbs.db": b"x"})}
    save(tmp_path, {"a.csv": csv(10), "Thumbs.db": b"y"} | others)
    assert outcomes(tmp_path) == {"a.csv": "read"} | dict.fromkeys(others, "passed over")
    assert not caplog.text
    assert outcomes(save(tmp_path, {"run2_notes.csv": b"a,b\n1,2\n"})) and "run2_notes.csv" in caplog.text


def test_the_demo_s_own_files_get_no_remark(request, caplog):
    assert outcomes(request.config.rootpath / "data/01_raw/demo", "demo")["true_styles.csv"] == "passed over"
    assert not caplog.text


def test_a_name_that_is_not_utf8_is_refused_only_for_a_recording(tmp_path):
    save(tmp_path, {"a.csv": csv(10), os.fsdecode(b"caf\xe9.log"): b"words"})
    assert list(outcomes(tmp_path).values()) == ["read", "passed over"]
    with pytest.raises(InputError, match="not UTF-8.*Rename"):
        outcomes(save(tmp_path, {os.fsdecode(b"caf\xe9.csv"): csv(11)}))


def test_floating_car_data_under_another_suffix_stops_the_run(tmp_path):
    save(tmp_path, {"a.xml": b"<fcd-export/>", "b.out": b"<!-- header -->\n<fcd-export/>"})
    with pytest.raises(InputError, match="b.out holds floating-car data"):
        outcomes(tmp_path, "sumo")


def test_thousands_of_other_files_get_one_short_line(tmp_path, caplog):
    save(tmp_path, {"a.csv": csv(10)} | {f"frames/{number}.bin": b"" for number in range(2000)})
    assert len(outcomes(tmp_path)) == 2001
    assert "and 1,995 more" in caplog.text and len(caplog.text) < 400


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("more.zip", {"b.csv": csv(11)}, "its b.csv is not in the folder"),
        ("newer.zip", {"a.csv": csv(10).replace(b"30.0", b"31.0")}, "its a.csv is not in the folder"),
        ("nested.zip", {"inner.zip": b"PK"}, "its inner.zip is not in the folder"),
        ("cut.zip", b"PK\3\4", "damaged archive"),
        ("more.tar.gz", tarred({"b.csv": csv(11)}), "its b.csv is not in the folder"),
        ("cut.tgz", tarred({"a.csv": csv(10)})[:200], "damaged archive"),
        ("more.7z", b"", "is an archive"),
        ("excitation.xlsx", b"PK", "is a workbook"),
        ("b.csv.xz", lzma.compress(csv(11)), "is compressed"),
        ("b.xlsx", b"PK", "is a workbook"),
        ("run_with_notes.xlsx", b"PK", "is a workbook"),
        ("b.dat", csv(11), "table of numbers"),
        ("b.csv.bak", csv(11), "table of numbers"),
        ("b.json", car(1).to_json(orient="records", indent=1).encode(), "table of numbers"),
        ("b", csv(11), "table of numbers"),
        ("run2_with_notes.csv", csv(11).replace(b"time", b"tiem"), "no column named time"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_may_hold_recordings_stops_the_run(tmp_path, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        outcomes(save(tmp_path, {"a.csv": csv(10), name: content}))


def test_an_archive_may_lie_beside_what_was_unpacked_from_it(tmp_path):
    archive = {"data/a.csv": csv(10), "data/paper.pdf": b"", "__MACOSX/data/._a.csv": b"\0"}
    with pytest.raises(InputError, match="only all.zip. Unpack"):
        outcomes(save(tmp_path, {"all.zip": archive}))
    save(tmp_path, {"a.csv": csv(10), "a.csv.bak": csv(10), "Data dictionary.xlsx": b"PK"})
    assert outcomes(tmp_path) == {
        "Data dictionary.xlsx": "passed over",
        "a.csv": "read",
        "a.csv.bak": "repeat",
        "all.zip": "passed over",
    }


def test_linked_folders_are_read_once_each(tmp_path):
    raw = save(tmp_path, {"raw/own/a.csv": csv(10), "disk/b.csv": csv(11), "outside.csv": csv(12)}) / "raw"
    links = {"day2": "disk", "day2/back": "raw", "day3": "disk", "alias": "raw/own", "own/up": "."}
    for link, target in links.items():
        (raw / link).symlink_to(tmp_path / target)
    assert outcomes(raw) == {"day2/b.csv": "read", "own/a.csv": "read"} | dict.fromkeys(
        ["alias/", "day2/back/", "day3/", "own/up/"], "passed over"
    )
    (raw / "day4").symlink_to(tmp_path / "unplugged")
    with pytest.raises(InputError, match="day4 is a link to .*unplugged, which is not there"):
        outcomes(raw)


def test_outputs_of_any_run_are_no_raw_files_but_folders_named_like_them_are(toy):
    own = sorted(list_files(toy.raw).files)
    toy.out = toy.raw
    toy.run(out=str(toy.raw))
    toy.run(out=str(toy.raw), name="second")
    toy.out = toy.raw / "deep/results"
    toy.run(out=str(toy.out))
    assert sorted(toy.last_run().raw) == own
    shutil.rmtree(toy.out / "runs")
    save(toy.raw, {"runs/day1/a.csv": b"", "03_March/site/a.csv": b""})
    assert sorted(list_files(toy.raw).files) == sorted([*own, "runs/day1/a.csv", "03_March/site/a.csv"])


def test_a_name_that_is_no_text_is_listed(tmp_path):
    assert "Stra\\udcdfe.pdf" in outcomes(save(tmp_path, {"a.csv": csv(10), "Stra\udcdfe.pdf": b""}))


def test_highd_s_tables_go_together_and_a_stray_one_stops_the_run(tmp_path):
    writers.write_highd(motorway(2, (1,), 200, rate=25), tmp_path)
    save(tmp_path, {"01_highway.png": b"", "01_tracks (1).csv": (tmp_path / "01_tracks.csv").read_bytes()})
    read = dict.fromkeys(["01_tracks.csv", "01_tracksMeta.csv", "01_recordingMeta.csv"], "read")
    assert outcomes(tmp_path, "highd") == read | {
        "01_highway.png": "passed over",
        "01_tracks (1).csv": "repeat",
    }
    with pytest.raises(InputError, match="02_tracks_new.csv holds a table of numbers"):
        outcomes(save(tmp_path, {"02_tracks_new.csv": csv(10)}), "highd")


def test_sumo_s_other_files_are_passed_over_but_not_its_tables_of_vehicles(tmp_path):
    writers.write_sumo(motorway(2, (1,), 200), tmp_path)
    before = outcomes(tmp_path, "sumo")
    others = {"run.sumocfg": b"<configuration/>", "e1.xml": b"<detector/>", "trips.csv": b"a;b;c\n1;2;3\n"}
    assert set(before.values()) == {"read"}
    assert outcomes(save(tmp_path, others), "sumo") == before | dict.fromkeys(others, "passed over")
    with pytest.raises(InputError, match="out.csv holds floating-car data"):
        outcomes(save(tmp_path, {"out.csv": b"timestep_time;vehicle_id;vehicle_x\n0;a;1\n"}), "sumo")


def test_waymo_s_other_components_and_unfinished_shards_are_passed_over(tmp_path):
    traffic = motorway(vehicles=4, lanes=(1,)).query("12 <= time < 14")
    waymo_writers.write_parquet(traffic, tmp_path)
    before = outcomes(tmp_path, "waymo_perception")
    others = dict.fromkeys(["camera_image/scene.parquet", "a.tfrecord_.gstmp", "b.tfrecord.md5"], b"x")
    assert list(before.values()) == ["read", "read"]
    assert outcomes(save(tmp_path, others), "waymo_perception") == before | dict.fromkeys(
        others, "passed over"
    )

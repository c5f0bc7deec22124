import gzip

import numpy as np
import pytest

from followlab.core.errors import InputError
from followlab.sources.ingest import read_tracks
from followlab.sources.settings import SourceSettings
from followlab.sources.sumo_types import CLASSES, vehicle_types
from followlab.tracks.settings import TrackSettings

ROUTES = """<routes>
  <vType id="lorry" vClass="truck"/>
  <vType id="robot" length="4" carFollowModel="ACC"/>
  <vType id="marked"><param key="automated" value="true"/></vType>
  <vType id="nested"><carFollowing-CACC/></vType>
  <vType id="plain"/>
  <vehicle id="a" type="robot"><param key="automated" value="true"/></vehicle>
</routes>"""


def fcd(extra="", scale=1.0):
    """A car 30 m behind a lorry, front to front, going north at 10 m/s."""
    steps = "".join(
        f'<timestep time="{step / 10}">\n'
        f'<vehicle id="a" x="0" y="{step * scale}" angle="0" type="robot" speed="10" lane="e_0" {extra}/>\n'
        f'<person id="rider" x="0" y="{step * scale}" angle="0" speed="10"/>\n'
        f'<vehicle id="b" x="0" y="{(step + 30) * scale}" angle="0" type="lorry@b" speed="10" lane="e_0"/>\n'
        f'<person id="a" x="9" y="{step / 10}" angle="0" speed="1"/>\n'
        "</timestep>\n"
        for step in range(20)
    )
    return f"<fcd-export>\n{steps}</fcd-export>"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "my.rou.xml").write_text(ROUTES)
    (tmp_path / "my.net.xml").write_text("<net/>")
    (tmp_path / "run.xml").write_text(fcd())
    return tmp_path


def read(raw):
    return read_tracks(raw, SourceSettings(format="sumo"), TrackSettings(smoothing_s=0))


def test_front_bumpers_angles_and_types_are_converted(folder):
    tracks, quality = read(folder)
    firsts = tracks.drop_duplicates("track").set_index("track")
    assert firsts[["kind", "automated", "length"]].T.to_dict("list") == {
        "a": ["car", "yes", 4.0],
        "b": ["truck", "no", 7.1],
        "person a": ["pedestrian", "no", 0.215],
    }
    assert firsts.loc["a", ["y", "heading", "gap"]].tolist() == pytest.approx([-2, np.pi / 2, 30 - 7.1])
    assert quality.set_index("measure")["value"][["rows read", "rows dropped: passenger"]].tolist() == [
        80,
        20,
    ]


def test_sumo_s_own_gaps_are_kept(folder):
    (folder / "run.xml").write_text(fcd('leaderID="b" leaderGap="22.5"'))
    assert set(read(folder / "run.xml")[0]["gap"].dropna()) == {22.5}


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "").replace('"', "'").encode("utf-16"),
        lambda text: f'<?xml version="1.0" encoding="windows-1252"?><!-- Köln -->{text}'.encode("cp1252"),
    ],
    ids=["windows", "utf-16 on one line", "declared encoding"],
)
def test_files_as_editors_save_them_read_the_same(folder, save):
    plain = read(folder)[0]
    for path in folder.iterdir():
        path.write_bytes(save(path.read_text()))
    assert read(folder)[0].equals(plain)


def test_gzip_reads_the_same(folder):
    plain = read(folder)[0]
    (folder / "run.xml").unlink()
    (folder / "run.xml.gz").write_bytes(gzip.compress(fcd().encode()))
    assert read(folder)[0].equals(plain)
    (folder / "run.xml.gz").write_bytes(gzip.compress(fcd().encode())[:-30])
    with pytest.raises(InputError, match="run.xml.gz.*cut short"):
        read(folder)


def test_automation_comes_from_the_type(folder):
    types = vehicle_types((folder / "my.rou.xml",))
    assert {name for name in types if types[name].automated == "yes"} == {"robot", "marked", "nested"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (fcd()[:1000], r"run.xml, line \d+: .*cut short"),
        (fcd().replace('y="3.0"', 'y="three"'), "run.xml, line 21: .*three"),
        (fcd().replace(' x="0"', ""), "line 3: the attribute 'x' is missing"),
        (fcd().replace("robot", "other"), "vehicle type other.*same folder"),
        (fcd(scale=1e-5), "fcd-output.geo"),
        ("<fcd-export>" + "<a>" * 100, "nested more than 16 deep"),
        ('<fcd-export a="' + "x" * (5 << 20), "longer than 4 MB"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><fcd-export/>', "entity"),
        ("<fcd-export/>", "no usable track"),
        ('<?xml version="1.0" encoding="ANSI"?>' + fcd(), "run.xml, line 1: unknown encoding"),
    ],
    ids=range(10),
)
def test_a_bad_file_gets_one_message(folder, text, message):
    (folder / "run.xml").write_text(text)
    with pytest.raises(InputError, match=message):
        read(folder)


def test_two_definitions_of_a_type_are_refused(folder):
    (folder / "other.rou.xml").write_text(ROUTES.replace('length="4"', 'length="5"'))
    with pytest.raises(InputError, match="type robot differently"):
        read(folder)


def test_default_sizes_are_sumo_s(tmp_path):
    libsumo = pytest.importorskip("libsumo")
    lane = '<lane id="e_0" index="0" speed="9" length="9" shape="0,0 9,0"/>'
    ends = "".join(
        f'<junction id="{x}" type="dead_end" x="{x}" y="0" incLanes="" intLanes=""/>' for x in (0, 9)
    )
    (tmp_path / "net.xml").write_text(
        f'<net version="1.20"><edge id="e" from="0" to="9">{lane}</edge>{ends}</net>'
    )
    types = "".join(f'<vType id="{name}" vClass="{name}"/>' for name in CLASSES)
    (tmp_path / "types.xml").write_text(f"<additional>{types}</additional>")
    libsumo.start(["sumo", "-n", f"{tmp_path}/net.xml", "-a", f"{tmp_path}/types.xml", "-X", "never"])
    try:
        sizes = {
            name: (libsumo.vehicletype.getLength(name), libsumo.vehicletype.getWidth(name))
            for name in CLASSES
        }
    finally:
        libsumo.close()
    assert sizes == {name: (usual.length, usual.width) for name, usual in CLASSES.items()}

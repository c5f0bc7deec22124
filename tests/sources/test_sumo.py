import gzip

import numpy as np
import pytest

from followlab.core.errors import InputError
from followlab.sources.ingest import read_tracks
from followlab.sources.settings import SourceSettings
from followlab.sources.sumo.classes import BUILT_IN_TYPES, CLASSES
from followlab.sources.sumo.vehicle_types import vehicle_types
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


def header(options):
    lines = "".join(f'<{name} value="{value}"/>' for name, value in options.items())
    return f'<!-- generated\n<configuration><step-length value="0.1"/>{lines}</configuration>-->'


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


@pytest.mark.parametrize(
    ("default", "automated"),
    [("", "robot marked nested heir"), ("ACC", "robot marked nested heir plain DEFAULT_VEHTYPE")],
)
def test_automation_comes_from_the_type_or_else_the_run_s_default_model(folder, default, automated):
    (folder / "more.xml").write_text(
        '<additional><vType id="heir" refId="nested"/><vType id="human" refId="robot" carFollowModel="IDM"/>'
        '<vType id="unmarked"><param key="automated" value="no"/><carFollowing-ACC/></vType></additional>'
    )
    names = ["robot", "marked", "nested", "heir", "plain", "DEFAULT_VEHTYPE", "human", "unmarked"]
    types = vehicle_types(folder, names, [folder / "more.xml", folder / "my.rou.xml"], default)
    assert [
        name for name, one in zip(names, types, strict=True) if one.automated == "yes"
    ] == automated.split()


@pytest.mark.parametrize(
    ("types", "options", "expected"),
    [
        (
            '<vType id="base" vClass="trailer" carFollowModel="ACC"/><vType id="lorry" refId="base"/>',
            {},
            16.5,
        ),
        ('<vType id="lorry" vClass="public_transport"/>', {"default.carfollowmodel": "ACC"}, 12),
    ],
    ids=["inherited type", "old class and default model"],
)
def test_a_type_gives_the_gap_that_sumo_saw(folder, types, options, expected):
    (folder / "my.rou.xml").write_text(f'<routes><vType id="robot"/>{types}</routes>')
    (folder / "run.xml").write_text(header(options) + fcd())
    firsts = read(folder)[0].drop_duplicates("track").set_index("track")
    assert firsts.loc["a", "gap"] == pytest.approx(30 - expected)
    assert firsts.loc["b", "automated"] == "yes"


@pytest.mark.parametrize(
    ("lorry", "message"),
    [
        ('<vType id="lorry" vClass="Bus"/>', "vClass 'Bus' is unknown"),
        ('<vType id="lorry" refId="elsewhere"/>', "type elsewhere through the refId of lorry"),
        ('<vType id="lorry"><param key="has.fcd.device" value="false"/></vType>', "only part of the traffic"),
        ('<vType id="lorry"><param key="device.fcd.probability" value=".3"/></vType>', "only part of the"),
        ('<vType id="lorry"/><flow><param key="has.fcd.device" value="0"/></flow>', "has.fcd.device is 0"),
    ],
    ids=range(5),
)
def test_a_route_file_that_leaves_the_traffic_in_doubt_is_refused(folder, lorry, message):
    (folder / "my.rou.xml").write_text(f'<routes><vType id="robot"/>{lorry}</routes>')
    with pytest.raises(InputError, match=message):
        read(folder)


@pytest.mark.parametrize(
    "options",
    [
        {"device.fcd.probability": 1, "device.fcd.explicit": "a"},
        {"device.fcd.probability": -1, "device.fcd.deterministic": "true", "device.fcd.radius": 5},
        {"person-device.fcd.probability": 0.5, "mesosim": "false"},
    ],
)
def test_options_that_leave_every_vehicle_recorded_are_accepted(folder, options):
    (folder / "run.xml").write_text(header({}) + fcd())
    plain = read(folder)[0]
    (folder / "run.xml").write_text(header(options) + fcd())
    assert read(folder)[0].equals(plain)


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
        (header({"device.fcd.probability": 0.5}) + fcd(), "--device.fcd.probability 0.5, so only part"),
        (header({"device.fcd.explicit": "a,b"}) + fcd(), "--device.fcd.explicit a,b, so only part"),
        (header({"fcd-output.filter-shapes": "zone"}) + fcd(), "filter-shapes zone, so only part"),
        (header({"step-length": "short"}) + fcd(), "step-length in its header is 'short'"),
        (header({"mesosim": "true"}) + fcd(), "--mesosim"),
        (fcd().replace("<timestep", '<metadata><mesosim value="true"/></metadata><timestep', 1), "--mesosim"),
        (fcd().replace('lane="e_0"', 'edge="e"'), "--mesosim"),
        (fcd(scale=0.8), "such as e_0: 100 m of driving moves x and y by 80 m. Add pos"),
    ],
    ids=range(18),
)
def test_a_bad_file_gets_one_message(folder, text, message):
    (folder / "run.xml").write_text(text)
    with pytest.raises(InputError, match=message):
        read(folder)


def test_two_definitions_of_a_type_are_refused(folder):
    (folder / "other.rou.xml").write_text(ROUTES.replace('length="4"', 'length="5"'))
    with pytest.raises(InputError, match="type robot differently"):
        read(folder)


def test_default_and_inherited_sizes_are_sumo_s(tmp_path):
    libsumo = pytest.importorskip("libsumo")
    lane = '<lane id="e_0" index="0" speed="9" length="9" shape="0,0 9,0"/>'
    ends = "".join(
        f'<junction id="{x}" type="dead_end" x="{x}" y="0" incLanes="" intLanes=""/>' for x in (0, 9)
    )
    (tmp_path / "net.xml").write_text(
        f'<net version="1.20"><edge id="e" from="0" to="9">{lane}</edge>{ends}</net>'
    )
    types = {name: f'vClass="{name}"' for name in CLASSES} | {
        "long": 'vClass="bus" length="9"',
        "child": 'refId="long" vClass="truck"',
        "grandchild": 'refId="child" width="2"',
        "cycle": 'refId="DEFAULT_BIKETYPE"',
        "early": 'refId="late"',
        "late": 'length="8"',
    }
    text = "".join(f'<vType id="{name}" {attributes}/>' for name, attributes in types.items())
    text += '<vTypeDistribution id="mix"><vType id="drawn" refId="trailer"/></vTypeDistribution>'
    (tmp_path / "types.xml").write_text(f"<additional>{text}</additional>")
    names = [*types, "drawn", *BUILT_IN_TYPES]
    libsumo.start(["sumo", "-n", f"{tmp_path}/net.xml", "-a", f"{tmp_path}/types.xml", "-X", "never"])
    try:
        sizes = [(libsumo.vehicletype.getLength(name), libsumo.vehicletype.getWidth(name)) for name in names]
    finally:
        libsumo.close()
    assert sizes == [
        (one.length, one.width) for one in vehicle_types(tmp_path, names, [tmp_path / "types.xml"])
    ]

"""Runs of SUMO itself, read with and without the leaders and gaps that it can write."""

import re
import subprocess
from pathlib import Path

import pytest

from followlab.core.errors import InputError
from followlab.events.extraction import extract_events
from followlab.events.screening import replay_error
from followlab.sources.ingest import read_tracks
from followlab.sources.settings import SourceSettings
from followlab.tracks.settings import TrackSettings
from tests.sources import reading

sumo = pytest.importorskip("sumo")

PLACES = {"a": (0, 0), "b": (400, 0), "c": (430, 0), "d": (800, 60), "e": (430, -300)}
# ab is drawn to scale, bc at a third of its length, and cd a fifth too long.
EDGES = {
    "ab": 'speed="16"',
    "bc": 'speed="9" length="90"',
    "cd": 'speed="14" length="300"',
    "ce": 'speed="9"',
}
THROUGH = '<flow id="f" from="ab" to="cd" end="40" period="2.5" departSpeed="10" departLane="random"/>'
TURNING = '<flow id="t" from="ab" to="ce" begin="1" end="40" period="9" departSpeed="10"/>'


def run(folder, command):
    program, *options = command.split()
    arguments = [Path(sumo.SUMO_HOME, "bin", program), *options, "--xml-validation", "never"]
    subprocess.run(arguments, cwd=folder, check=True, capture_output=True)


def simulate(folder, options="", traffic=THROUGH, edges=EDGES, lanes=1):
    """The same run twice: in `own` with SUMO's leaders, and in `plain` without."""
    nodes = "".join(f'<node id="{name}" x="{x}" y="{y}"/>' for name, (x, y) in PLACES.items())
    links = "".join(
        f'<edge id="{name}" from="{name[0]}" to="{name[1]}" numLanes="{lanes}" {more}/>'
        for name, more in edges.items()
    )
    for name, body in {"nodes": nodes, "edges": links, "routes": traffic}.items():
        (folder / f"{name}.xml").write_text(f"<{name}>{body}</{name}>")
    run(folder, "netconvert -n nodes.xml -e edges.xml -o net.xml")
    run(
        folder,
        f"sumo -n net.xml -r routes.xml --fcd-output out --fcd-output.max-leader-distance 200 {options}",
    )
    written = (folder / "out").read_text()
    for name, text in {"own": written, "plain": re.sub(r' leader\w+="[^"]*"', "", written)}.items():
        (folder / name).mkdir()
        (folder / name / "fcd.xml").write_text(text)
        (folder / name / "routes.xml").write_text(f"<routes>{traffic}</routes>")
    return folder / "own", folder / "plain"


def assert_sumo_s_leaders(own, plain, share=0.99, gap_m=0.05):
    theirs, ours = reading.tracks("sumo", own), reading.tracks("sumo", plain)
    near = (theirs["gap"] < 100) | (ours["gap"] < 100)
    same = near & (theirs["leader"].cat.codes == ours["leader"].cat.codes)
    assert same.sum() >= share * near.sum() > 500
    assert (theirs["gap"] - ours["gap"])[same].abs().max() < gap_m
    return ours


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--write-metadata --step-length 0.5",
        "--human-readable-time --step-length 0.25",
        "--step-length 0.1",
        "--step-length 0.04",
        "--step-method.ballistic",
        "--no-internal-links",
    ],
)
def test_gaps_are_sumo_s_and_agree_with_the_speeds_on_edges_not_drawn_to_scale(tmp_path, options):
    own, plain = simulate(tmp_path, options)
    assert_sumo_s_leaders(own, plain)
    for folder in (own, plain):
        events = reading.events("sumo", folder)
        assert events["follower"].nunique() >= 13 and replay_error(events) < 0.01


def test_rows_rarer_than_steps_give_gaps_to_within_the_braking_that_they_miss(tmp_path):
    runs = simulate(tmp_path, "--step-length 0.1 --device.fcd.period 1")
    events = extract_events(assert_sumo_s_leaders(*runs, gap_m=0.6))[0]
    assert events["follower"].nunique() >= 13 and replay_error(events) < 0.05


def test_leaders_are_sumo_s_where_vehicles_change_lanes_and_turn_off(tmp_path):
    tracks = assert_sumo_s_leaders(*simulate(tmp_path, traffic=THROUGH + TURNING, lanes=2), share=0.95)
    assert tracks["changing_lane"].any() and replay_error(extract_events(tracks)[0]) < 0.01


def test_a_parked_vehicle_leads_nobody(tmp_path):
    stop = '<stop lane="ab_0" endPos="200" duration="60" parking="true"/>'
    parked = f'<trip id="p" from="ab" to="cd" depart="0" departPos="180">{stop}</trip>'
    tracks = assert_sumo_s_leaders(*simulate(tmp_path, traffic=parked + THROUGH), share=0.9)
    assert "p" not in set(tracks.query("150 < frame < 600")["leader"])


def test_whole_edges_may_be_left_out(tmp_path):
    (tmp_path / "kept.txt").write_text("ab\ncd\n")
    assert_sumo_s_leaders(*simulate(tmp_path, "--fcd-output.filter-edges.input-file kept.txt"), share=0.9)


@pytest.mark.parametrize(
    ("options", "types", "lag_s"),
    [
        ("", "", 0.5),
        ("--step-method.ballistic", "", 0),
        ("--step-length 0.5", '<vType id="DEFAULT_VEHTYPE" actionStepLength="1"/>', 0),
    ],
    ids=["Euler", "ballistic", "ballistic unannounced"],
)
@pytest.mark.parametrize("header", [True, False])
def test_the_step_method_is_told_from_the_header_or_the_rows(tmp_path, options, types, lag_s, header):
    _, plain = simulate(tmp_path, options, types + THROUGH)
    text = (plain / "fcd.xml").read_text()
    (plain / "fcd.xml").write_text(text if header else re.sub("<!--.*-->", "", text, flags=re.DOTALL))
    x, speed = map(float, re.search(r'time="9.00">\s*<.*? x="(.*?)".*? speed="(.*?)"', text).groups())
    row = reading.rows("sumo", plain).query("track == 'f.0' and time == 9").iloc[0]
    assert row[["x", "speed"]].tolist() == pytest.approx([x - lag_s * speed, speed], abs=0.05)


def test_the_rows_read_are_those_of_the_file(tmp_path):
    _, plain = simulate(tmp_path)
    quality = read_tracks(plain, SourceSettings(format="sumo"), TrackSettings())[1]
    counts = quality.set_index("measure")["value"]
    assert counts["rows read"] == (plain / "fcd.xml").read_text().count("<vehicle ")
    assert (counts >= 0).all()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"options": "--device.fcd.probability 0.5"}, "--device.fcd.probability 0.5, so only part"),
        ({"options": "--mesosim"}, "--mesosim"),
        ({"options": "--device.fcd.period 5"}, "every 5 s.*--device.fcd.period"),
        ({"edges": EDGES | {"ab": 'length="4000"'}}, "such as ab_0: 100 m of driving moves x and y by 10 m"),
    ],
)
def test_a_run_that_cannot_be_read_as_meant_is_refused_by_its_cause(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        reading.tracks("sumo", simulate(tmp_path, **changes)[1])

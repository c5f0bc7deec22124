"""A winding two-way road simulated with SUMO, and our leaders compared with SUMO's own."""

import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import sumo

from followlab.sources.reader import find_input_files
from followlab.sources.settings import SourceSettings
from followlab.sources.sumo.reader import READER
from followlab.tracks.prepare import prepare_tracks
from followlab.tracks.schema import leader_rows
from followlab.tracks.settings import TrackSettings

EDGES, EDGE_M = 6, 200
TYPES = """
<vTypeDistribution id="mix">
  <vType id="car" probability="0.6" length="4.5" speedFactor="normc(1,0.15,0.6,1.4)"/>
  <vType id="van" probability="0.25" length="6" speedFactor="normc(0.85,0.1,0.6,1.2)"/>
  <vType id="truck" probability="0.15" vClass="truck" length="12" maxSpeed="17"/>
</vTypeDistribution>"""


def simulate(
    folder, seconds=120, radius_m=300.0, lanes=3, change_s=3.0, per_lane_hour=1100, seed=0, real_metres=True
):
    """Write fcd.xml. The road bends left and right down to `radius_m`; its lane ids change every 200 m."""
    along = np.arange(0, EDGES * EDGE_M + 1, 2.0)
    heading = np.cumsum(np.sin(2 * np.pi * along / 800) / radius_m) * 2
    points = [f"{x:.4f},{y:.4f}" for x, y in 2 * np.cumsum([np.cos(heading), np.sin(heading)], axis=1).T]
    per_edge = EDGE_M // 2
    nodes = "".join(
        '<node id="{}" x="{}" y="{}"/>'.format(i, *point.split(","))
        for i, point in enumerate(points[::per_edge])
    )
    edges = ""
    for i in range(EDGES):
        shape = points[i * per_edge : (i + 1) * per_edge + 1]
        for name, start, end, line in ((f"e{i}", i, i + 1, shape), (f"w{i}", i + 1, i, shape[::-1])):
            edges += f'<edge id="{name}" from="{start}" to="{end}" numLanes="{lanes}" speed="25" '
            edges += f'shape="{" ".join(line)}"/>'
    flows = "".join(
        f'<flow id="{start}" type="mix" from="{start}" to="{end}" end="{seconds}" departLane="random" '
        f'departSpeed="avg" period="exp({lanes * per_lane_hour / 3600})"/>'
        for start, end in (("e0", f"e{EDGES - 1}"), (f"w{EDGES - 1}", "w0"))
    )
    for name, body in {"nodes": nodes, "edges": edges, "routes": TYPES + flows}.items():
        (folder / f"{name}.xml").write_text(f"<{name}>{body}</{name}>")
    _run(folder, "netconvert -n nodes.xml -e edges.xml -o net.xml --no-turnarounds --precision 4")
    if real_metres:
        _measure_lanes(folder / "net.xml")
    _run(
        folder,
        f"sumo -n net.xml -r routes.xml --end {seconds} --seed {seed} --step-length 0.1 --precision 4 "
        f"--step-method.ballistic --lanechange.duration {change_s} --fcd-output fcd.xml "
        "--fcd-output.max-leader-distance 200",
    )
    return folder / "fcd.xml"


def _measure_lanes(net):
    """Give each lane its drawn length. netconvert gives a road's lanes one length, even on a bend."""
    tree = ElementTree.parse(net)
    for lane in tree.iter("lane"):
        shape = np.array([point.split(",") for point in lane.get("shape").split()], float)
        lane.set("length", f"{max(np.hypot(*np.diff(shape, axis=0).T).sum(), 0.001):.4f}")
    tree.write(net)


def _run(folder, command):
    program, *options = command.split()
    arguments = [Path(sumo.SUMO_HOME, "bin", program), *options, "--xml-validation", "never"]
    subprocess.run(arguments, cwd=folder, check=True, capture_output=True)


def read_recording(fcd):
    (recording,) = READER.read(find_input_files(fcd, READER)[0], SourceSettings(format="sumo"))
    return recording


def compare(recording, use_lanes):
    """One row per step: our `leader` and `gap`, SUMO's `true_gap`, and whether the leaders agree."""
    settings = TrackSettings(smoothing_s=0, lane_width_m=3.2, use_leaders=False, use_lanes=use_lanes)
    ours = prepare_tracks(recording, settings)[0]
    truth = prepare_tracks(recording, TrackSettings(smoothing_s=0))[0]
    true_leader = truth["leader"].where(truth["gap"] <= settings.leader_range_m)
    changing = truth["changing_lane"].to_numpy()
    # While a vehicle straddles two lanes, SUMO sometimes names it as a leader in both.
    ahead, lane = leader_rows(truth), truth["lane"].str[-1].to_numpy()
    return ours.assign(
        straddler=true_leader.notna() & (lane != lane[ahead]),
        true_leader=true_leader,
        true_gap=truth["gap"],
        agrees=ours["leader"].cat.codes == true_leader.cat.codes,
        in_lane_change=changing | changing[ahead],
    )

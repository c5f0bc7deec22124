"""Simulate traffic with SUMO. Run as a module with a folder, it writes the `demo` source there."""

import argparse
import subprocess
import tempfile
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

import libsumo
import numpy as np
import pandas as pd
import sumo
from scipy.ndimage import gaussian_filter1d

from followlab.core.units import DT, RATE
from followlab.sources.demo import FORMAT_VERSION
from followlab.sources.demo_scenario import SETTLE_S, Road, draw_vehicles, write_scenario

FREEWAY = Road()
ARTERIAL = Road("arterial", lanes=2, length_m=240.0, limit=24.0, sign=(7.5, 24.0))
LEADER_RANGE_M = 200
WANDER_SCALES_S = (0.25, 3.0)  # an unsteady foot, and a drifting mind
WANDER_STEPS = 1500


def simulate(
    duration_s: float = 60, seed: int = 0, road: Road = FREEWAY, scene: str = "simulated"
) -> pd.DataFrame:
    """Tracks at 10 Hz, with the truth beside them: SUMO's `leader` and `gap`, and each `population`."""
    rng = np.random.default_rng(seed)
    vehicles = draw_vehicles(road, duration_s, rng)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_scenario(folder, road, vehicles, duration_s, rng)
        states = _run_sumo(folder, vehicles, duration_s, rng)
    return _to_tracks(states, vehicles).assign(scene=scene, road=road.name, context=road.name)


def write_demo(folder: Path, recordings: int = 4, duration_s: float = 120, seed: int = 0) -> None:
    """Write one Parquet file per recording, on the two roads in turn, and the true styles in a file apart."""
    folder.mkdir(parents=True, exist_ok=True)
    truths = []
    for number in range(recordings):
        road = (FREEWAY, ARTERIAL)[number % 2]
        scene = f"{road.name}_{number // 2 + 1}"
        own_seed = int(np.random.default_rng([seed, number]).integers(2**31))
        tracks = simulate(duration_s, own_seed, road, scene)
        truths.append(tracks[["scene", "track", "population"]].drop_duplicates())
        tracks = tracks.drop(columns=["scene", "population"])
        tracks = tracks.astype(dict.fromkeys(tracks.select_dtypes("float"), "float32"))
        tracks.attrs["demo_format"] = FORMAT_VERSION
        tracks.to_parquet(
            folder / f"{scene}.parquet",
            index=False,
            compression="zstd",
            use_dictionary=list(tracks.select_dtypes(exclude="number")),
            use_byte_stream_split=list(tracks.select_dtypes("number")),
        )
    pd.concat(truths).to_csv(folder / "true_styles.csv", index=False)


def _run_sumo(
    folder: Path, vehicles: pd.DataFrame, duration_s: float, rng: np.random.Generator
) -> pd.DataFrame:
    netconvert = (
        "-n nodes.xml -e edges.xml -o net.xml --no-internal-links --offset.disable-normalization -X never"
    )
    program = Path(sumo.SUMO_HOME, "bin", "netconvert")
    subprocess.run([program, *netconvert.split()], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    (folder / "recorded.txt").write_text("edge:recorded\n")
    options = {
        "net-file": folder / "net.xml",
        "route-files": folder / "routes.xml",
        "additional-files": folder / "sign.xml",
        "xml-validation": "never",
        "no-warnings": True,
        "seed": rng.integers(2**31),
        "step-length": DT,
        "step-method.ballistic": True,  # the same kinematic step as the project's simulator
        "lanechange.duration": 4,
        "collision.action": "none",
        "precision": 4,
        "device.fcd.begin": SETTLE_S,
        "fcd-output": folder / "states.csv",
        "fcd-output.filter-edges.input-file": folder / "recorded.txt",
        "fcd-output.max-leader-distance": LEADER_RANGE_M,
        "fcd-output.attributes": "x,y,angle,speed,lane,leaderID,leaderGap",
    }
    libsumo.start(["sumo", *(f"--{key}={value}" for key, value in options.items())])
    try:
        time_gaps: dict[str, Iterator[float]] = {}
        for _ in range(round((SETTLE_S + duration_s) * RATE)):
            libsumo.simulationStep()
            for name in libsumo.simulation.getDepartedIDList():
                time_gaps[name] = _wander(vehicles.at[name, "tau"], vehicles.at[name, "wander"], rng)
            for name in libsumo.simulation.getArrivedIDList():
                del time_gaps[name]
            for name, time_gap in time_gaps.items():
                libsumo.vehicletype.setTau(name, next(time_gap))
    finally:
        libsumo.close()
    states = pd.read_csv(folder / "states.csv", sep=";", dtype={"vehicle_id": str, "vehicle_leaderID": str})
    return states.rename(columns=lambda column: column.split("_", 1)[1]).dropna(subset="id")


def _wander(time_gap: float, spread: float, rng: np.random.Generator) -> Iterator[float]:
    """A driver's wanted time gap, step by step and without end. Smooth noise keeps the jerk human."""
    white = rng.standard_normal(WANDER_STEPS)
    noise = sum(
        gaussian_filter1d(white, scale_s * RATE, mode="wrap") * scale_s**0.5 for scale_s in WANDER_SCALES_S
    )
    return cycle((time_gap * np.exp(spread * noise / np.std(noise))).tolist())


def _to_tracks(states: pd.DataFrame, vehicles: pd.DataFrame) -> pd.DataFrame:
    states = states.join(vehicles, on="id")
    heading = np.radians(90 - states["angle"])
    frame = ((states["time"] - SETTLE_S) * RATE).round().astype(int)
    # SUMO also names leaders that have already left the recorded section
    recorded = pd.MultiIndex.from_arrays([frame, states["id"]])
    seen = pd.MultiIndex.from_arrays([frame, states["leaderID"]]).isin(recorded)
    tracks = pd.DataFrame(
        {
            "track": states["id"],
            "frame": frame,
            "x": states["x"] - states["length"] / 2 * np.cos(heading),  # SUMO gives the front bumper
            "y": states["y"] - states["length"] / 2 * np.sin(heading),
            "heading": heading,
            "speed": states["speed"],
            "lane": states["lane"].str.removeprefix("recorded_").astype(int) + 1,
            "leader": states["leaderID"].where(seen),
            "gap": states["leaderGap"].where(seen),
        }
    ).join(states[["length", "width", "kind", "automated", "population"]])
    return tracks.sort_values(["track", "frame"], ignore_index=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, argument_default=argparse.SUPPRESS)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--recordings", type=int, help="how many files to write")
    parser.add_argument("--duration-s", type=float, help="the length of each")
    parser.add_argument("--seed", type=int)
    write_demo(**vars(parser.parse_args()))

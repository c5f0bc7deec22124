"""Waymo Scenario records: speed against a Python loop over parsed states, and memory against the shards."""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path
from zlib import crc32

import numpy as np
import pandas as pd
from watching import timed_command

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from followlab.sources.ingest import read_tracks  # noqa: E402
from followlab.sources.settings import SourceSettings  # noqa: E402
from followlab.sources.waymo.tfrecord import read_records  # noqa: E402
from tests.sources import reading  # noqa: E402
from tests.sources.waymo_writers import full, scenario, write_records  # noqa: E402

COLUMNS = ["track", "time", "x", "y", "z", "length", "width", "heading"]


def simulated_scenes():
    """20 s cuts of the demo's freeway, with a map of a real one's size that has both types of road."""
    tracks = pd.read_parquet(ROOT / "data/01_raw/demo/freeway_1.parquet")
    tracks = tracks.assign(track=tracks["track"].astype(int), time=tracks["frame"] / 10)
    along = np.arange(0, 33, 0.5)
    lanes = [
        (1 if row < 3 else 2, np.column_stack([along + 33 * piece, 0 * along - 8 + 3.2 * row, 0 * along]))
        for row in range(15)
        for piece in range(10)
    ]
    return [scenario(tracks[tracks["frame"] // 200 == cut], lanes=lanes) for cut in range(3)]


def real_scenes():
    samples = Path(os.environ["FOLLOWLAB_WAYMO_DATA"], "samples")
    paths = [samples / "motion_data_one_scenario.tfrecord", samples / "womd_scenario_input.tfrecord"]
    return [full.Scenario.FromString(record.payload) for path in paths for record in read_records(path)]


def write_shard(path, scenes, count):
    def renamed(number):
        scene = scenes[number % len(scenes)]
        scene.id = f"{path.name}-{number}".encode()
        scene.tracks[0].id = 10_000 + crc32(scene.id) % 10**9  # or it would count as a copy
        return scene.SerializeToString()

    return write_records(path, map(renamed, range(count)))


def python_loop(path):
    """What a researcher writes. It has our checksums and lean schema, and does not look up road types."""
    tables = []
    for record in read_records(path):
        scene = full.Scenario.FromString(record.payload)
        times, rows = list(scene.timestamps), []
        for track in scene.tracks:
            number, kind = track.id, track.type
            for now, s in zip(times, track.states, strict=True):
                if s.valid:
                    rows.append((number, now, s.x, s.y, s.z, s.length, s.width, s.heading, kind))
        table = pd.DataFrame(rows, columns=[*COLUMNS, "type"])
        tables.append(
            table.assign(scene=scene.id.decode(), av=table["track"] == scene.tracks[scene.av_index].id)
        )
    return pd.concat(tables, ignore_index=True)


def compare(title, path, count, repeats):
    ways = {
        "Python loop": lambda: python_loop(path),
        "followlab": lambda: reading.rows("waymo_motion", path),
        "followlab, also smoothed and with leaders": lambda: read_tracks(
            path, SourceSettings(format="waymo_motion")
        ),
    }
    theirs, ours, _ = (way() for way in ways.values())  # also compiles
    assert np.array_equal(theirs[COLUMNS], ours[COLUMNS])
    seconds = {name: [] for name in ways}
    for _ in range(repeats):
        for name, way in ways.items():
            start = time.process_time()
            way()
            seconds[name].append(time.process_time() - start)
    rate = {name: count / np.median(times) for name, times in seconds.items()}
    print(f"{title}: {count} scenes of {len(ours) // count:,} observed states")
    for name, scenes_per_second in rate.items():
        print(f"  {name:<44}{scenes_per_second:7.1f} scenes/s on one core")
    print(f"  ratio {rate['followlab'] / rate['Python loop']:.1f} (target 3)")


def peak_memory_mb(folder, scenes, shards, count):
    raw = folder / f"raw_{shards}"
    raw.mkdir()
    for number in range(shards):
        write_shard(raw / f"training_20s.tfrecord-{number:05}-of-01000", scenes, count)
    run = ["-m", "kedro", "run", "--env=waymo_motion", "--pipeline=ingestion"]
    parameters = f"--params=raw={raw},out={folder}/out_{shards},workers=1"
    return 1000 * timed_command([sys.executable, *run, parameters], cwd=ROOT)[1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true", help="a smoke run")
    count, repeats, shards = (10, 1, 1) if parser.parse_args().small else (60, 5, 3)
    simulated = simulated_scenes()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        compare("Simulated, 20 s", write_shard(folder / "simulated", simulated, count), count, repeats)
        if "FOLLOWLAB_WAYMO_DATA" in os.environ:
            compare(
                "Two real samples, 9 s", write_shard(folder / "real", real_scenes(), count), count, repeats
            )
        few, many = (peak_memory_mb(folder, simulated, number, count) for number in (shards, 10 * shards))
    print(f"Peak memory of ingestion: {few:.0f} MB for {shards} shard(s), {many:.0f} MB for {10 * shards}")
    print(f"  ratio {many / few:.2f} (target 1)")


if __name__ == "__main__":
    main()

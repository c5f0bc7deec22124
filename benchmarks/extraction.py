"""Raw NGSIM-layout file to events: speed beside a pandas script, and time and memory at ten times the rows.

The traffic is simulated with SUMO, on six lanes of 500 m, and repeated in time until the file is long enough.
"""

import argparse
import multiprocessing
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import savgol_filter
from watching import PeakMemory

sys.path.insert(0, str(Path(__file__).parents[1]))

from followlab.events.extraction import extract_events
from followlab.events.settings import ExtractionSettings
from followlab.parallel.tasks import spread_over
from followlab.pipelines.events.nodes import extract, gather_events
from followlab.pipelines.ingestion.nodes import ingest
from followlab.sources.demo_scenario import Road
from followlab.sources.demo_simulation import simulate
from followlab.sources.ingest import read_tracks
from followlab.sources.settings import SourceSettings
from followlab.tracks.settings import TrackSettings
from tests.sources.writers import FOOT, NGSIM_START_MS, ngsim_table, write_csv

NOISE_M = 0.1
PEER_COLUMNS = ["Vehicle_ID", "Frame_ID", "Local_Y", "v_length", "Lane_ID", "Preceding"]


def simulated_period(rows, seconds):
    """One period in the portal's columns, with noise on the positions and none on the speeds."""
    once = simulate(seconds, road=Road(lanes=6, length_m=500, sign=(6.0, 18.0)))
    once["track"] = once["track"].astype(int)
    copies = [
        once.assign(
            track=once["track"] + copy * once["track"].max(), time=once["frame"] / 10 + copy * seconds
        )
        for copy in range(-(-rows // len(once)))
    ]
    tracks = pd.concat(copies, ignore_index=True).iloc[:rows]
    tracks[["x", "y"]] += np.random.default_rng(0).normal(0, NOISE_M, (rows, 2))
    return ngsim_table(tracks).sort_values(["Vehicle_ID", "Frame_ID"])


def with_noise(table, seed):
    noise = np.random.default_rng(seed).normal(0, NOISE_M / FOOT, len(table))
    return table.assign(Local_Y=(table["Local_Y"] + noise).round(3))


def write_periods(table, path, periods):
    for period in range(periods):
        site = ("i-80", "us-101")[period % 2]
        clock = NGSIM_START_MS + period * 3_600_000 + 100 * table["Frame_ID"]
        own = with_noise(table, period) if period else table  # or it would count as a copy
        write_csv(own.assign(Location=site, Global_Time=clock), path, header=period == 0)
    return path


def followlab_events(path):
    """The nodes of `kedro run --pipeline=events`, with their Parquet files and schema checks."""
    source = SourceSettings(format="ngsim")
    tracks, *_ = ingest(path, source, source.label, TrackSettings())
    settings = ExtractionSettings()
    return gather_events(*extract(tracks, settings), settings, source.label)[0]


def in_memory_events(path):
    """As from a notebook: like the pandas script, it stores nothing."""
    return extract_events(read_tracks(path, SourceSettings(format="ngsim"))[0])[0]


def by_mask(data):
    return lambda vehicle: data[data["Vehicle_ID"] == vehicle]


def by_group(data):
    return defaultdict(lambda: data.iloc[:0], list(data.groupby("Vehicle_ID"))).__getitem__


def pandas_events(path, index=by_mask):
    """The usual script: smooth each vehicle, then join it to each leader that the file names. Liu's rules."""
    data = pd.read_csv(path, usecols=PEER_COLUMNS).drop_duplicates(["Vehicle_ID", "Frame_ID"])
    rows_of, smoothed = index(data), []
    for vehicle in data["Vehicle_ID"].unique():
        track = rows_of(vehicle).sort_values("Frame_ID")
        if len(track) > 21:
            track["front"] = savgol_filter(track["Local_Y"] * FOOT, 21, 2)
            track["speed"] = np.gradient(track["front"], 0.1)
            smoothed.append(track)
    data = pd.concat(smoothed, ignore_index=True)

    rows_of, events = index(data), []
    for vehicle in data["Vehicle_ID"].unique():
        track = rows_of(vehicle)
        for leader in track["Preceding"].unique():
            behind = track[track["Preceding"] == leader]
            if leader == 0 or len(behind) < 150:
                continue
            pair = behind.merge(rows_of(leader), on="Frame_ID", suffixes=("", "_leader"))
            pair["gap"] = pair["front_leader"] - pair["v_length_leader"] * FOOT - pair["front"]
            moving = (pair["speed"] > 10 / 3.6) & (pair["speed_leader"] > 10 / 3.6)
            pair = pair[moving & pair["gap"].between(0, 100) & (pair["Lane_ID"] == pair["Lane_ID_leader"])]
            breaks = (pair["Frame_ID"].diff() != 1) | (pair["Lane_ID"].diff() != 0)
            for _, run in pair.groupby(breaks.cumsum()):
                if len(run) >= 150:
                    event = run[["Vehicle_ID", "Frame_ID", "Preceding", "gap", "speed", "speed_leader"]]
                    events.append(event.assign(event=len(events)))
    return pd.concat(events)


def errors(events, table):
    """Against the simulation: the share of steps with the true leader, and the speeds' RMS error."""
    if "Frame_ID" not in events:
        first = events["event"].map(lambda name: int(name.rpartition("@")[2])).astype(int)
        events = events.assign(
            Vehicle_ID=events["follower"].astype(int),
            Preceding=events["leader"].astype(int),
            Frame_ID=first + (events["time"] * 10).round().astype(int),
        )
    both = events.merge(table, on=["Vehicle_ID", "Frame_ID"], suffixes=("", "_true"))
    speed_error = np.sqrt(((both["speed"] - both["v_Vel"] * FOOT) ** 2).mean())
    leaders = (both["Preceding"] == both["Preceding_true"]).mean()
    return (
        f"{events['event'].nunique():,} events, {leaders:.2%} true leaders, speed error {speed_error:.3f} m/s"
    )


def timed(function, path, repeats=1):
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = function(path)
        seconds.append(time.perf_counter() - start)
    return float(np.median(seconds)), result


def time_and_memory(warm_up, path):
    """In a process of its own, so that the peak is this file's."""
    with spread_over(1), PeakMemory() as memory:
        followlab_events(warm_up)
        seconds = timed(followlab_events, path)[0]
    return seconds, memory.take()


def main(small):
    rows = 60_000 if small else 1_200_000
    with tempfile.TemporaryDirectory() as name:
        table = simulated_period(rows, 40 if small else 150)
        one, ten = (write_periods(table, Path(name, f"{count}.csv"), count) for count in (1, 10))
        warm_up = write_periods(table.iloc[:40_000], Path(name, "warm_up.csv"), 1)
        followlab_events(warm_up)  # compiles the kernels, which a user waits for once

        ours, events = timed(followlab_events, one, repeats=3)
        unstored = timed(in_memory_events, one, repeats=3)[0]
        print(f"{rows:,} simulated rows, {table['Vehicle_ID'].nunique():,} vehicles")
        print(f"  followlab: {unstored:.2f} s in memory, {ours:.2f} s with tracks and events stored")
        print(f"    {errors(events, table)}")
        peers = {
            "plain pandas script (target: at least 10 times)": by_mask,
            "the same, with groupby": by_group,
        }
        for title, index in peers.items():
            theirs, peer = timed(partial(pandas_events, index=index), one)
            print(f"  {title}: {theirs:.2f} s, {theirs / unstored:.1f} and {theirs / ours:.1f} times as long")
            print(f"    {errors(peer, table)}")

        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            longer, peak_gb = pool.submit(time_and_memory, warm_up, ten).result()
        print(f"{10 * rows:,} rows in one file: {longer:.1f} s")
        print(
            f"  {longer / ours:.1f} times as long (target: at most 12)\n"
            f"  peak memory {peak_gb:.2f} GB (target: under 4)"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true", help="a smoke run, whose figures mean nothing")
    main(parser.parse_args().small)

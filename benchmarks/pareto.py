"""The Pareto analysis: speed against a pandas loop, time and memory at the paper's size, and fit on TGSIM.

python benchmarks/pareto.py [--small] [--tgsim FOLDER]
"""

import argparse
import json
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from pareto_traffic import motorway, pandas_loop
from watching import timed_command

from followlab.pareto.encounters.delay import fit_delay
from followlab.pareto.encounters.egos import analysed, choose_egos, list_vehicles
from followlab.pareto.encounters.tables import find_encounters, join_encounters
from followlab.pareto.metrics import measure
from followlab.pareto.risk.tail import Tail
from followlab.pareto.settings import ParetoSettings
from followlab.sources.demo import FORMAT_VERSION
from followlab.sources.ingest import read_tracks
from followlab.sources.settings import SourceSettings
from followlab.tracks.prepare import prepare_tracks
from followlab.tracks.schema import Recording
from followlab.tracks.settings import TrackSettings

SETTINGS = ParetoSettings()
ONE_AV_IN = 160  # 44,000 ego timesteps in 7 million rows
RECORDINGS = {"first": 17_600, "second": 10_400}  # vehicles: as many rows as I-395 and Foggy Bottom have


def encounters(tracks: pd.DataFrame, egos: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    chosen = choose_egos([list_vehicles(tracks)], egos, SETTINGS.max_steps, 0, 0)
    return join_encounters([find_encounters(tracks, analysed(chosen), SETTINGS)])


def pairs_and_metrics(tracks: pd.DataFrame) -> pd.DataFrame:
    """All that the loop does and more. Neither side runs the spacing network."""
    steps, pairs = encounters(tracks, "automated")
    no_tail = Tail(quantile=0.97, threshold=0, exceedances=0)
    return measure(steps, pairs, np.zeros(len(pairs)), no_tail, fit_delay(steps), SETTINGS)


def against_the_loop(vehicles: int) -> None:
    rows = motorway(vehicles, ONE_AV_IN, 0)
    rows = rows.assign(scene="simulated", time=rows.pop("frame") / 10)
    tracks, _ = prepare_tracks(Recording("simulated", rows), TrackSettings(smoothing_s=0))
    pairs_and_metrics(tracks)  # loads the libraries and compiled kernels
    start = time.perf_counter()
    ours = pairs_and_metrics(tracks)
    middle = time.perf_counter()
    loop = pandas_loop(tracks, SETTINGS)
    fast, slow = middle - start, time.perf_counter() - middle
    print(f"Pairs and metrics, {len(tracks):,} simulated rows, {len(ours):,} ego timesteps:")
    print(f"  {fast:.2f} s against the loop's {slow:.1f} s: {slow / fast:.0f} times faster (target 20)")
    both = ours.astype({"ego": str}).merge(loop, on=["ego", "time"], suffixes=("", "_loop"))
    print(f"  timesteps with another number of pairs: {(both['agents'] != both['agents_loop']).sum()}")
    gaps = {name: (both[name] - both[f"{name}_loop"]).abs().median() for name in loop.columns[3:]}
    print("  median differences: " + ", ".join(f"{name} {gap:.1g}" for name, gap in gaps.items()))


def run(pipeline: str, folder: Path) -> tuple[float, float]:
    """Seconds, and the peak memory of all the run's processes together, in GB."""
    command = [sys.executable, "-m", "kedro", "run", f"--pipeline={pipeline}"]
    command.append(f"--params=raw={folder / 'raw'},out={folder / 'out'}")
    return timed_command(command, cwd=Path(__file__).parents[1])


def whole_pipeline(share: float, one_av_in: int) -> tuple[float, float]:
    """Print a first run's figures; return its seconds with ingestion and without."""
    with tempfile.TemporaryDirectory() as name:
        (raw := Path(name) / "raw").mkdir()
        rows = 0
        for seed, (context, vehicles) in enumerate(RECORDINGS.items()):
            recording = motorway(int(vehicles * share), one_av_in, seed).assign(context=context)
            recording = recording.astype({"context": "category"})
            recording.attrs["demo_format"] = FORMAT_VERSION
            recording.to_parquet(raw / f"{context}.parquet")
            rows += len(recording)
        del recording
        (reading, read_peak), (analysing, peak) = (
            run(stage, Path(name)) for stage in ("ingestion", "pareto")
        )
        summary = json.loads(next(Path(name).rglob("summary.json/*/summary.json")).read_text())
    print(f"{rows:,} simulated rows, {summary['steps']:,} ego timesteps, {summary['pairs']:,} pairs:")
    print(f"  ingestion {reading:.0f} s, {read_peak:.1f} GB; analysis {analysing:.0f} s, {peak:.1f} GB")
    return reading + analysing, analysing


def on_tgsim(folder: Path) -> None:
    from followlab.pareto.risk.spacing_fit import cross_validate

    tracks, _ = read_tracks(folder, SourceSettings(format="tgsim"))
    figures = cross_validate(*encounters(tracks, "human"), SETTINGS.spacing, 0)
    print(
        "TGSIM, five folds by track, {pairs:,} held-out pairs:\n"
        "  log-likelihood {log_likelihood:.3f} (one lognormal, to beat: {log_likelihood_unconditional:.3f})\n"
        "  risk above 0 in {share_risk_above_0:.1%} (target 40-60%)\n"
        "  mean error {mae_m:.1f} m; uncorrected {mae_uncorrected_m:.1f} m; "
        "one lognormal {mae_unconditional_m:.1f} m".format(**figures)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true", help="a smoke run, whose figures mean nothing")
    recordings = os.environ.get("FOLLOWLAB_TEST_DATA")
    parser.add_argument("--tgsim", type=Path, default=recordings and Path(recordings) / "tgsim")
    options = parser.parse_args()
    against_the_loop(800 if options.small else 2400)
    share = 0.02 if options.small else 1
    whole, analysing = whole_pipeline(share, ONE_AV_IN)
    print(f"  whole pipeline {whole:.0f} s (targets: 180 s and 4 GB on two cores)")
    if not options.small:
        tenfold = whole_pipeline(share, ONE_AV_IN // 10)[1]
        print(f"  the analysis takes {tenfold / analysing:.1f} times as long (target 12 at most)")
        if options.tgsim:
            on_tgsim(options.tgsim)


if __name__ == "__main__":
    main()

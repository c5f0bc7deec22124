"""How often clustering finds the demo's true styles, agrees with Wen, and takes one cloud for styles."""

import argparse
import os
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from scipy.special import ndtr

from followlab.events.extraction import extract_events
from followlab.events.roster import make_roster
from followlab.events.settings import ExtractionSettings
from followlab.events.style_settings import StyleSettings
from followlab.events.styles.features import FEATURES
from followlab.events.styles.stability import single_cloud
from followlab.events.styling import fit_styling, style_points, style_summary, style_table
from followlab.sources.ingest import read_tracks
from followlab.sources.settings import SourceSettings
from followlab.tracks.schema import STYLES
from followlab.tracks.settings import TrackSettings

ROOT = Path(__file__).parents[1]
DEMO = ROOT / "data/01_raw/demo"
SHAPES = {"Gaussian": lambda z: z, "skewed": lambda z: np.exp(0.7 * z), "flat": ndtr}  # all have one mode


def load_events(source, raw):
    conf = yaml.safe_load((ROOT / "conf" / source / "parameters.yml").read_text())
    tracks, _ = read_tracks(raw, SourceSettings(**conf["source"]), TrackSettings(**conf.get("tracks", {})))
    return extract_events(tracks, ExtractionSettings(**conf.get("extraction", {})))[0]


def find_styles(events, split_seed=0, resamples=50):
    index = make_roster(events, "human", split_seed)
    styling = fit_styling(index, StyleSettings(resamples=resamples), split_seed)
    return style_points(index, styling), styling


def recovery(points, folder=DEMO):
    """Among car drivers with an event: the share with a style, and the share of those whose style is true.

    A driver has a style if most of their events have one, and the true one if most of those have it.
    """
    truth = pd.read_csv(folder / "true_styles.csv", dtype=str).rename(columns={"track": "follower"})
    events = points.merge(truth[truth["population"].isin(STYLES)], on=["scene", "follower"])
    events = events.assign(styled=events["style"].notna(), true=events["style"] == events["population"])
    drivers = events.groupby(["scene", "follower"])[["styled", "true"]].mean()
    styled = drivers[drivers["styled"] > 0.5]
    return {
        "drivers": len(drivers),
        "clustered": len(styled) / len(drivers),
        "true_style": (styled["true"] > styled["styled"] / 2).mean(),
    }


def clouds_called_distinct(index, clouds):
    """For each shape, the share of single clouds, correlated like the events, that pass for two styles."""
    index, rng = (
        index[index["split"].isin(["train", "validation"])].reset_index(),
        np.random.default_rng(0),
    )

    def passes(shape, seed):
        z = single_cloud(index, rng)[FEATURES]
        cloud = index.assign(**shape((z - z.mean()) / z.std()))
        return bool(fit_styling(cloud, StyleSettings(), seed).distinct)

    return {name: float(np.mean([passes(shape, n) for n in range(clouds)])) for name, shape in SHAPES.items()}


def against_one_cloud(name, events, seeds):
    stylings = [find_styles(events, seed)[1] for seed in seeds]
    figures = pd.DataFrame({"stability": each.stability["mean"], **each.single_cloud} for each in stylings)
    print(f"\n{name}: distinct at {sum(each.distinct for each in stylings)} of {len(seeds)} split seeds")
    print(
        "Stability {stability:.2f}; single clouds {mean:.2f} ({low:.2f}-{high:.2f})".format(**figures.mean())
    )
    clouds = 4 * len(seeds)
    print(f"Of {clouds} single clouds, called distinct:", clouds_called_distinct(make_roster(events), clouds))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true", help="two split seeds, not ten")
    seeds = range(2 if parser.parse_args().small else 10)

    events = load_events("demo", DEMO)
    runs = [find_styles(events, seed) for seed in seeds]
    found = pd.DataFrame(
        recovery(points) | {"stability": styling.stability["mean"]} for points, styling in runs
    )
    print(f"demo (simulated), split seeds 0-{seeds[-1]}. Targets: clustered 0.70, true_style 0.90")
    print(found.agg(["mean", "min"]).round(3).to_string())
    against_one_cloud("demo (simulated)", events, seeds)
    if "FOLLOWLAB_TEST_DATA" in os.environ:
        ngsim = load_events("ngsim_events", Path(os.environ["FOLLOWLAB_TEST_DATA"], "ngsim_events"))
        against_one_cloud("ngsim_events", ngsim, seeds)

    if "FOLLOWLAB_WAYMO_DATA" not in os.environ:
        print("\nSet FOLLOWLAB_WAYMO_DATA to a folder that holds events/ to compare with Wen's labels.")
        return
    events = load_events("waymo_events", Path(os.environ["FOLLOWLAB_WAYMO_DATA"], "events"))
    against_one_cloud("waymo_events", events, seeds)
    points, styling = find_styles(events)
    print("\nwaymo_events\n" + style_table(points).round(3).to_string(index=False))
    for name, part in {"all": points, "test": points[points["split"] == "test"]}.items():
        agreement = style_summary(part, styling)["agreement"]
        print(f"Agreement, {name}: {agreement['share']:.3f} on {agreement['events']} of {len(part)}")
    print("Stability: {mean:.3f} [{low:.3f}, {high:.3f}]".format(**styling.stability))


if __name__ == "__main__":
    main()

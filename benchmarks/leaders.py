"""The leaders and gaps that followlab finds, against SUMO's own, on a winding two-way road (simulated)."""

import argparse
import sys
import tempfile
from pathlib import Path

import pandas as pd

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.tracks.sumo_road import compare, read_recording, simulate

ROADS = {
    "3 lanes, radius 300 m, lane changes of 3 s": {},
    "the same, instant lane changes": {"change_s": 0},
    "2 lanes, radius 80 m, light traffic": {"radius_m": 80, "lanes": 2, "per_lane_hour": 500},
    "as the first, SUMO's nominal lane lengths": {"real_metres": False},
}


def agreement(steps):
    following = steps[steps["agrees"] & steps["leader"].notna()]
    error = (following["gap"] - following["true_gap"]).abs()
    return {
        "steps": len(steps),
        "same leader, %": 100 * steps["agrees"].mean(),
        "less straddlers, %": 100 * steps.loc[~steps["straddler"], "agrees"].mean(),
        "gaps within 0.1 m, %": 100 * (error < 0.1).mean(),
        "outside lane changes, %": 100 * (error[~following["in_lane_change"]] < 0.1).mean(),
        "median gap error, m": error.median(),
    }


def main(small):
    runs = []
    for road, options in ROADS.items():
        for seed in range(1 if small else 3):
            with tempfile.TemporaryDirectory() as folder:
                fcd = simulate(Path(folder), seconds=20 if small else 120, seed=seed, **options)
                recording = read_recording(fcd)
            for method, use_lanes in {"lane ids": True, "geometry": False}.items():
                runs.append({"road": road, "from": method, **agreement(compare(recording, use_lanes))})
    table = pd.DataFrame(runs).groupby(["road", "from"], sort=False)
    print(table.mean().assign(**{"worst seed, %": table["same leader, %"].min()}).round(3).to_string())
    print("A straddler is a lane-changing vehicle that SUMO names as a leader in the lane beside its own.")
    print("Means over seeds. Targets: the same leader in at least 99% of steps; gaps within 0.1 m.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true", help="a smoke run, whose figures mean nothing")
    main(parser.parse_args().small)

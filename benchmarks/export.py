"""How far exported drivers stray from our own rollouts, in ONNX Runtime and in SUMO."""

import argparse
import sys
from pathlib import Path

import numpy as np
from recordings import RECORDINGS, training_events

sys.path.insert(0, str(Path(__file__).parents[1]))

from followlab.export.onnx_graphs import OnnxDriver, to_onnx
from followlab.export.sumo_types import additional_file, vehicle_type
from followlab.learning.training import train
from followlab.simulation.rollout import drive
from tests.export.sumo_replay import replay_driver, replay_type

# One algorithm for each kind of network; the others export the same graphs with other weights.
NETWORKS = ("lstm", "grpo", "iqlearn", "adaptive")
WARMUP_S = 3.0


def report(label, ours, theirs, target):
    worst = (ours["gap"] - theirs["gap"]).abs().groupby(ours["event"]).max()
    print(
        f"{label:<46} {len(worst):>6} {worst.median():>10.1e} {worst.max():>10.1e} "
        f"{(worst > target).sum():>4} beyond {target} m",
        flush=True,
    )


def main(name, small):
    events = training_events(name).query("split != 'extra'").astype({"event": str})
    names = events["event"].unique()
    chosen = names[np.linspace(0, len(names) - 1, min(len(names), 5 if small else 50)).astype(int)]
    replayed = events[events["event"].isin(chosen)]
    print(f"{name}: each event's largest difference in gap, m")
    print(f"{'':<46} {'events':>6} {'median':>10} {'largest':>10}")

    idm = train("idm", events, event_fits=0).driver
    types = additional_file(vehicle_type("idm", idm.arguments))
    for label, ballistic in (("ballistic", True), ("Euler, SUMO's default", False)):
        in_sumo = replay_type(types, "idm", replayed, ballistic=ballistic)
        report(f"SUMO's IDM, {label}", drive(idm, replayed), in_sumo, 0.5)

    print("The guard overrules a driver that is about to crash, so those rollouts are meant to differ.")
    for model in NETWORKS:
        driver = train(model, events, warmup_s=WARMUP_S, **({"rounds": 3} if small else {})).driver
        ours = drive(driver, replayed, WARMUP_S)
        exported = OnnxDriver(to_onnx(driver, WARMUP_S))
        report(f"{model} in ONNX Runtime", ours, drive(exported, replayed, WARMUP_S), 0.01)
        for guarded in (True, False):
            in_sumo = replay_driver(driver, replayed, WARMUP_S, guarded=guarded)
            overruled = in_sumo.query("overruled > 0")["event"].nunique()
            how = f"guarded ({overruled} overruled)" if guarded else "unguarded"
            report(f"{model} in SUMO, {how}", ours, in_sumo, 0.5)
    print("IDM:", ", ".join(f"{key} {value:.3g}" for key, value in idm.arguments.items()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", nargs="?", default="waymo_events", choices=RECORDINGS)
    parser.add_argument("--small", action="store_true", help="a smoke run: few events, barely trained")
    main(**vars(parser.parse_args()))

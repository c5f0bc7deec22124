"""Time until validation gap MSE on ngsim_events is 0.85 of calibrated IDM's: ours and stable-baselines3.

Both sides run on one thread, and the clock stops while a driver is scored.
"""

import argparse
import contextlib
import time
from dataclasses import replace

import numpy as np
import torch
from peer_environment import make_peer
from recordings import training_events
from stable_baselines3.common.callbacks import BaseCallback

from followlab.learning.jobs import run, task_of
from followlab.learning.training import job_of
from followlab.simulation.rollout import rollout

SHARE_OF_IDM = 0.85
PEER_OF = {"grpo": "ppo", "ppo": "ppo", "sac": "sac"}
PEER_SETTINGS = {
    "ppo": {
        "environments": 64,
        "n_steps": 64,
        "batch_size": 1024,
        "n_epochs": 4,
        "learning_rate": 3e-3,
        "gae_lambda": 0.8,
    },
    "sac": {"environments": 1},
}
LOOK_AGAIN = 1.05  # score again once the time has grown by this factor


class Finished(Exception):
    pass


class Race:
    def __init__(self, error_of, target, limit_s):
        self.error_of, self.target, self.limit_s = error_of, target, limit_s
        self.seconds, self.looked_s, self.best = 0.0, 0.0, np.inf
        self.resumed = time.perf_counter()

    def look(self, driver, *_):
        self.seconds += time.perf_counter() - self.resumed
        if self.seconds > LOOK_AGAIN * self.looked_s + 0.02:
            self.looked_s, self.best = self.seconds, min(self.best, self.error_of(driver))
            if self.won or self.seconds > self.limit_s:
                raise Finished
        self.resumed = time.perf_counter()

    @property
    def won(self):
        return self.best <= self.target

    def __str__(self):
        return f"{self.seconds:.2f} s" + ("" if self.won else f" (not reached; best {self.best:.2f})")


class Watch(BaseCallback):
    def __init__(self, race, driver):
        super().__init__()
        self.race, self.driver = race, driver

    def _on_rollout_start(self):
        self.race.look(self.driver)

    def _on_step(self):
        return True


def race_ours(model, events, seed, start):
    job = job_of(model, "all", seed, 0, {"checks": 1})  # checks score, and change no update
    task, race = task_of(job, events), start()
    with contextlib.suppress(Finished):
        run(job, replace(task, on_round=race.look))
    return race


def race_peer(model, events, seed, start, **tuned):
    job = job_of(model, "all", seed, 0, {})
    agent, driver = make_peer(
        model, task_of(job, events).train, job.settings, seed, **PEER_SETTINGS[model] | tuned
    )
    race = start()
    with contextlib.suppress(Finished):
        agent.learn(10**9, Watch(race, driver))
    return race


def starting_gate(events, limit_s):
    job = job_of("idm", "all", 0, 0, {"event_fits": 0})
    task = task_of(job, events)
    windows = task.split("validation").whole()

    @torch.inference_mode()
    def error_of(driver):
        return (rollout(driver, windows).gap - windows.gap)[windows.recorded].square().mean().item()

    idm = error_of(run(job, replace(task, events=task.train)).driver)
    print(f"IDM's validation gap MSE is {idm:.2f} m², so the target is {SHARE_OF_IDM * idm:.2f}")
    torch.optim.Adam([torch.zeros(1, requires_grad=True)])  # torch's lazy imports are not charged to the peer
    return lambda: Race(error_of, SHARE_OF_IDM * idm, limit_s)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--limit", type=float, default=600, help="seconds after which a peer is stopped")
    parser.add_argument("--models", nargs="+", default=list(PEER_OF), choices=list(PEER_OF))
    options = parser.parse_args()
    torch.set_num_threads(1)
    events = training_events("ngsim_events")
    start = starting_gate(events, options.limit)

    def races(name, race, model):
        results = [race(model, events, seed, start) for seed in range(options.seeds)]
        print(f"{name} {model}: {'; '.join(map(str, results))}", flush=True)
        return np.mean([result.seconds for result in results]), all(result.won for result in results)

    ours = {model: races("followlab", race_ours, model) for model in options.models}
    peers = {peer: races("stable-baselines3", race_peer, peer) for peer in sorted({PEER_OF[m] for m in ours})}
    for model, (seconds, won) in ours.items():
        peer_seconds, peer_won = peers[PEER_OF[model]]
        ratio = (
            f"{'' if peer_won else 'at least '}{peer_seconds / seconds:.1f} times sooner" if won else "missed"
        )
        print(f"{model}: mean {seconds:.2f} s against {peer_seconds:.1f} s: {ratio} (must 10, goal 30)")


if __name__ == "__main__":
    main()

import logging
import os
import time
from functools import partial
from pathlib import Path

from followlab.core.errors import Unsupported
from followlab.core.imports import resolve
from followlab.parallel.tasks import parallel_map
from followlab.workflow.cache.tasks import map_partitions

DIGITS = 6


def ingest(raw):
    files = sorted(raw.glob("*.txt")) if raw.is_dir() else [raw]
    items = {path.stem: (path, *path.parent.glob(f"{path.stem}.offset")) for path in files}
    return map_partitions(read, items, "Reading")["tracks"]


def read(files):
    import pandas as pd

    if log := os.environ.get("TOY_READ_LOG"):
        with Path(log).open("a") as file:
            print(files[0].name, file=file)
    offset = sum(float(path.read_text()) for path in files[1:])
    return {"tracks": pd.DataFrame({"gap": [float(word) + offset for word in files[0].read_text().split()]})}


def extract(tracks):
    return tracks.concat()


def train(events, borrowed, settings, seed, learner):
    if borrowed is not None:
        return borrowed
    learn = partial(resolve(learner), gaps=list(events["gap"]), rate=settings.rate)
    return {f"{i}.txt": repr(weight) for i, weight in enumerate(parallel_map(learn, [seed, seed + 1]))}


def score(drivers):
    import pandas as pd

    logging.getLogger(__name__).warning("Few test drivers.")
    errors = [round(float(weight), DIGITS) for weight in drivers.values()]
    table = pd.DataFrame({"data": "toy", "driver": list(drivers), "error": errors})
    return table.assign(training_s=time.time()) if os.environ.get("TOY_CLOCK") else table


def compare(*scores):
    import pandas as pd

    return pd.concat(scores)


def find_front(events, pairs):
    if pairs == "av":
        raise Unsupported("This source has no automated vehicle.")
    return {"best": events["gap"].max()}


def fit_surface(front):
    return {"height": 2 * front["best"]}


def report(leaderboard, surface, title):
    from toy.page import render

    return render(title, leaderboard, surface)

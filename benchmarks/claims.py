"""How often equal models get a lead called real, and how often intervals cover, on real per-event errors.

Each event of a set of recordings is driven by ten models that did not learn from it: in two folds, or as a
test event. Those drivers are then the population, whose true scores are known, and each trial draws from it.
"""

import argparse

import numpy as np
import pandas as pd
from recordings import OUT, kedro_run, stored

from followlab.learning.registry import ALGORITHMS
from followlab.parallel.tasks import parallel_map, spread_over
from followlab.project import load, open_session
from followlab.scoring.intervals import ratio_limits
from followlab.scoring.leaderboard import score_limits, score_tables
from followlab.scoring.registry import terms

NAMES = ("waymo_events", "ngsim_events", "ngsim_pairs")
DRIVERS = (6, 10, 18, 41, 100)
POWERS = np.linspace(0.7, 1.3, len(ALGORITHMS))[:, None]
SEED_SDS = np.linspace(0, 0.2, len(ALGORITHMS))[:, None, None]  # the real ones reach 0.07
RIVAL, MODEL = np.triu_indices(len(ALGORITHMS), 1)
# Each takes errors by model (row) and driver; the models' means are made equal afterwards.
NULLS = {
    "rescaled": lambda errors, rng: errors,
    "skewed": lambda errors, rng: errors**POWERS,
    "unrelated": lambda errors, rng: rng.permuted(errors**POWERS, axis=1),
    "in lockstep": lambda errors, rng: errors[0] ** POWERS,
}


def real_scores(name):
    kedro_run(name, "evaluation", groups="all", folds=2)
    tables = [f"{model}.{table}" for model in ALGORITHMS for table in ("fold_scores", "event_scores")]
    return pd.concat(stored(name, table) for table in tables)


def by_driver(scores, column):
    return scores.pivot_table(column, "model", "driver", "sum").to_numpy(float)


def made_equal(errors, null, rng):
    errors = NULLS[null](errors, rng)
    return errors / errors.mean(1, keepdims=True)


def trained(errors, seeds, rng):
    """By model, seed and driver. Each of several seeds is luckier or not, and more so on some drivers."""
    if seeds == 1:
        return errors[:, None]
    shapes = (len(errors), seeds, 1), (len(errors), seeds, errors.shape[1])
    overall, each = (rng.lognormal(-(SEED_SDS**2) / 2, SEED_SDS, shape) for shape in shapes)
    return errors[:, None] * overall * each


def false_leads(errors, null, drivers, seeds, trials, rng):
    """The share of trials in which any pair's interval excludes a ratio of 1."""
    errors, wrong = made_equal(errors, null, rng), 0
    for _ in range(trials):
        drawn = trained(errors[:, rng.integers(errors.shape[1], size=drivers)], seeds, rng)
        means = drawn.mean((1, 2))
        low, high = means[MODEL] / means[RIVAL] * ratio_limits(list(drawn), MODEL, RIVAL, jointly=True)
        wrong += (low > 1).any() or (high < 1).any()
    return wrong / trials


def coverage(errors, steps, drivers, seeds, trials, rng):
    """Of the gap MSE, over all models: the share covered, and the median width as a share of the truth."""
    truth, limits = errors.sum(1) / steps.sum(), []
    for _ in range(trials):
        chosen = rng.integers(len(steps), size=drivers)
        for own, true in zip(trained(errors[:, chosen], seeds, rng), truth, strict=True):
            sums = {"gap_error": own, "steps": steps[None, chosen]}
            limits.append(own.mean() / steps[chosen].mean() * score_limits("mse_gap", sums) / true)
    low, high = np.transpose(limits)
    return f"{np.mean((low <= 1) & (high >= 1)):.1%} ({np.median(high - low):.2f})"


def whole_tables(errors, steps, drivers, trials, rng):
    """Through `score_tables`, with group `all` and two styles that halve it. True differences are known."""
    truth, found = errors.sum(1) / steps.sum(), []
    for _ in range(trials):
        chosen = rng.integers(len(steps), size=drivers)
        index = pd.MultiIndex.from_product([range(len(errors)), range(drivers)], names=["model", "driver"])
        scores = pd.DataFrame(
            1.0, index, [*terms(), "ttc", "recorded_ttc", "recorded_jerk_sum"]
        ).reset_index()
        scores = scores.assign(event=scores["driver"], seed=0, crashed=False)
        scores = scores.assign(gap_error=errors[:, chosen].ravel(), steps=np.tile(steps[chosen], len(errors)))
        styles = scores.assign(group=np.where(scores["driver"] % 2, "aggressive", "non_aggressive"))
        pairs = score_tables(pd.concat([scores.assign(group="all"), styles]))[1]
        true = truth[pairs["model"]] - truth[pairs["rival"]]
        missed = (true < pairs["mse_gap_difference_low"]) | (true > pairs["mse_gap_difference_high"])
        found.append({"any lead": pairs["real"].any(), "any interval misses": missed.any()})
    return pd.DataFrame(found).mean()


def simulate(task):
    name, scores, trials = task
    errors, steps = by_driver(scores, "gap_error"), by_driver(scores, "steps")[0]
    rng = np.random.default_rng(0)
    leads = {
        (null, seeds): {n: false_leads(errors, null, n, seeds, trials, rng) for n in DRIVERS}
        for null in NULLS
        for seeds in ((1, 2, 5) if null == "skewed" else (1, 3))
    }
    covered = {
        seeds: {n: coverage(errors, steps, n, seeds, trials, rng) for n in DRIVERS[1:]} for seeds in (1, 3)
    }
    tables = {
        "skewed": whole_tables(made_equal(errors, "skewed", rng), steps, 41, trials // 2, rng),
        "as they are": whole_tables(errors, steps, 41, trials // 2, rng),
    }
    parts = {
        "Trials with any false lead, by null, seeds and drivers (must: 7%)": leads,
        "Coverage of the gap MSE (and width), by seeds and drivers (must: 92% from 18)": covered,
        "Whole tables of 41 drivers and two styles, in half as many trials": tables,
    }
    return f"\n{name}: {len(steps)} drivers, {trials} trials\n" + "\n".join(
        f"{title}\n{pd.DataFrame(part).T.to_string(float_format='{:.1%}'.format)}"
        for title, part in parts.items()
    )


def demo_leads():
    place, tables = {"env": "demo", "out": OUT, "name": "demo_folds"}, ["differences", "fold_differences"]
    with open_session(**place, groups="all", folds=5) as session:
        session.run(to_outputs=tables)
    for table in tables:
        pairs = load(table, **place).query("model == 'adaptive' or rival == 'adaptive'")
        print(f"\ndemo (simulated), {table}: the adaptive driver and each other model")
        print(pairs.filter(regex="^model|^rival$|drivers|mse_gap_ratio|real").round(2).to_string(index=False))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=NAMES, help="recordings")
    parser.add_argument("--trials", type=int, default=500)
    options = parser.parse_args()
    tasks = [(name, real_scores(name), options.trials) for name in options.names]
    with spread_over():
        print(*parallel_map(simulate, tasks), sep="\n")
    demo_leads()

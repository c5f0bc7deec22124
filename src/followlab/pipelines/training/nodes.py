"""Training and cross-validation. No test event enters here."""

from __future__ import annotations

import logging
from collections import Counter
from typing import TYPE_CHECKING, Any

from followlab.core.errors import InputError, Unsupported

if TYPE_CHECKING:
    import pandas as pd

    from followlab.learning.jobs import Job
    from followlab.sources.settings import SourceSettings

logger = logging.getLogger(__name__)


def plan_jobs(
    model: str,
    events: pd.DataFrame,
    settings: Any,
    groups: list[str] | None,
    seed: int,
    seeds: int,
    warmup_s: float,
    device: str,
    extra_events: bool,
    learn: Any,
    **inputs: Any,
) -> list[Job]:
    from followlab.events.groups import trainable_groups
    from followlab.learning.jobs import Job
    from followlab.simulation.rollout import outlasting

    models = settings if isinstance(settings, dict) else {model: settings}
    if not models:
        raise Unsupported("No model of your own is named under `custom` in the parameters.")
    return [
        Job(name, learn, block, group, each_seed, warmup_s, device, extra_events, inputs)
        for name, block in models.items()
        for group in trainable_groups(outlasting(events, warmup_s), groups)
        for each_seed in range(seed, seed + seeds)
    ]


def hold_out_from_surface(
    saved: bytes | None,
    metrics: pd.DataFrame,
    pairs: pd.DataFrame,
    traffic: pd.DataFrame | None,
    held_out: pd.DataFrame,
    surface_from: str | None,
) -> bytes:
    """The borrowed Pareto analysis, fitted again if it saw our test drivers; empty without one."""
    if not surface_from:
        return b""
    if saved is None:
        raise InputError(f"'{surface_from}' has no saved Pareto analysis. Run its `pareto` pipeline first.")
    import pandas as pd

    from followlab.pareto.analysis import Analysis
    from followlab.pareto.study import refit_without
    from followlab.tracks.identity import among

    vehicles = held_out.rename(columns={"follower": "vehicle"})
    if traffic is not None:
        vehicles = pd.concat([vehicles, traffic[among(traffic["driver"], held_out["driver"])]])
    return refit_without(Analysis.load(saved), metrics, pairs, vehicles).to_bytes()


def train_drivers(
    events: pd.DataFrame,
    source: SourceSettings,
    borrowed: dict[str, bytes] | None,
    borrowed_events: pd.DataFrame | None,
    drivers_from: str | None,
    split_seed: int,
    outputs: tuple[str, ...],
    classic: bool,
    **plan: Any,
) -> list[Any]:
    from followlab.learning.products import borrow, produce, refuse_untraceable

    origin = {
        "trained_on": source.label,
        "credit": source.credit,
        "licence": source.licence,
        "split_seed": split_seed,
    }
    if not drivers_from:
        products = produce(plan_jobs(events=events, **plan), events, origin, classic)
    elif borrowed:
        refuse_untraceable(borrowed, borrowed_events, events)
        products = borrow(borrowed, origin, plan["groups"])
    else:
        raise Unsupported(
            f"'{drivers_from}' has no {plan['model']} driver. Run its `train_{plan['model']}` first."
        )
    _tell_notes(products.training)
    return [getattr(products, name) for name in outputs]


def _tell_notes(training: pd.DataFrame) -> None:
    """Each note once, however many groups and seeds share it."""
    for model, own in training.groupby("model", sort=False):
        for note, count in Counter(filter(None, own["notes"].str.split("; ").explode())).items():
            share = f", in {count} of {len(own)} drivers (see training.csv)" if len(own) > 1 else ""
            logger.warning("%s: %s%s.", model, note, share)


def cross_validate(events: pd.DataFrame, folds: int, split_seed: int, **plan: Any) -> pd.DataFrame:
    if not folds:
        raise Unsupported("Cross-validation needs `folds=`.")
    from followlab.learning import cross_validation

    return cross_validation.cross_validate(plan_jobs(events=events, **plan), events, folds, split_seed)


def map_rewards(
    rewards: dict[str, bytes], events: pd.DataFrame, source: SourceSettings, model: str, learner: str
) -> pd.DataFrame:
    import pandas as pd

    from followlab.drivers.store import describe, load_model
    from followlab.events.groups import of_group
    from followlab.learning.reward_maps import reward_maps

    if not rewards:
        raise Unsupported("Rewards are mapped where they were learned, not with `drivers_from=`.")
    by_group: dict[str, list] = {}
    for saved in rewards.values():
        by_group.setdefault(describe(saved)["group"], []).append(load_model(saved))
    own = events[events["split"] != "extra"]
    maps = [
        reward_maps(models, of_group(own, group)).assign(group=group) for group, models in by_group.items()
    ]
    return pd.concat(maps, ignore_index=True).assign(model=model, data=source.label)


def sweep_pareto_weight(events: pd.DataFrame, source: SourceSettings, **plan: Any) -> pd.DataFrame:
    from followlab.learning.pareto_sweep import sweep

    if not plan["surface"]:
        raise InputError("The sweep needs `surface_from=`, the name of a run with a saved Pareto analysis.")
    plan["groups"] = ["all"]
    jobs = plan_jobs(events=events, **plan)
    return sweep(jobs, events, plan["settings"].pareto_sweep).assign(data=source.label)

"""Training the spacing model, and evaluating it on tracks that it has not seen."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import torch
from scipy.special import ndtr

from followlab.core.columns import codes, commonest
from followlab.core.errors import Unsupported
from followlab.core.optimiser import Optimiser
from followlab.core.progress import progress
from followlab.parallel.threads import one_thread
from followlab.pareto.risk.spacing import (
    LABELS,
    NEAREST,
    Encoder,
    SpacingModel,
    forward,
    log_spacing,
    measures,
    pair_inputs,
    risk_score,
)
from followlab.pareto.settings import SpacingSettings

MOST_PAIRS = 400_000  # a seeded sample of this size serves for training and evaluation
MOST_VALIDATION_PAIRS = 10_000
FEWEST_PAIRS = 100  # on each side of a split
FEWEST_EGOS = 25  # to split by ego; with fewer, by the other agent
VALIDATION_SHARE = 0.2
CHECK_EVERY, PATIENCE = 50, 10

Loss = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]


def fit_spacing(
    steps: pd.DataFrame, pairs: pd.DataFrame, settings: SpacingSettings, seed: int
) -> SpacingModel:
    """Fit on all but a held-out share of the tracks, on which the model is then evaluated.

    The compared drivers' pairs count too. A model that had seen only AVs would call a human's every
    unfamiliar speed or acceleration a risk.
    """
    pairs = _sample(steps, pairs, seed)
    rest, held_out = _split(steps, pairs, (0, settings.held_out), seed)
    if min(len(rest), len(held_out)) < FEWEST_PAIRS:
        return _unconditional(steps, pairs)
    model = _fit(steps, rest, settings, seed)
    return model.model_copy(update={"held_out": evaluate(_predictions(model, steps, held_out))})


def cross_validate(
    steps: pd.DataFrame, pairs: pd.DataFrame, settings: SpacingSettings, seed: int, folds: int = 5
) -> dict[str, Any]:
    """The figures of `evaluate`, pooled over folds by track."""
    pairs = _sample(steps, pairs, seed)
    splits = (_split(steps, pairs, (fold / folds, (fold + 1) / folds), seed) for fold in range(folds))
    return evaluate(
        pd.concat(_predictions(_fit(steps, rest, settings, seed), steps, held) for rest, held in splits)
    )


def evaluate(predictions: pd.DataFrame) -> dict[str, Any]:
    """Likelihood, error and calibration, each beside the unconditional lognormal's where that has one."""
    distance = predictions["distance"].to_numpy()

    def log_likelihood(mu: pd.Series, sigma: pd.Series) -> float:
        z = (np.log(distance) - mu) / sigma
        return float(np.mean(-0.5 * z**2 - np.log(sigma * distance * np.sqrt(2 * np.pi))))

    mu, sigma = predictions["mu"], predictions["sigma"]
    rank = ndtr((np.log(distance) - mu) / sigma).to_numpy()
    levels = np.arange(1, 20) / 20
    return {
        "pairs": len(predictions),
        "log_likelihood": log_likelihood(mu, sigma),
        "log_likelihood_unconditional": log_likelihood(predictions["plain_mu"], predictions["plain_sigma"]),
        "mae_m": float(np.abs(distance - predictions["corrected"]).mean()),
        "mae_uncorrected_m": float(np.abs(distance - np.exp(mu)).mean()),
        "mae_unconditional_m": float(np.abs(distance - np.exp(predictions["plain_mu"])).mean()),
        "share_risk_above_0": float(np.mean(risk_score(distance, mu.to_numpy(), sigma.to_numpy()) > 0)),
        "calibration": {"predicted": levels.tolist(), "observed": (rank[:, None] <= levels).mean(0).tolist()},
    }


def _predictions(model: SpacingModel, steps: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    inputs = pair_inputs(steps, pairs)
    mu, sigma = model.lognormal(inputs)
    return pairs[["distance"]].assign(
        mu=mu,
        sigma=sigma,
        corrected=model.distance(inputs),
        plain_mu=model.log_mean,
        plain_sigma=model.log_std,
    )


def _sample(steps: pd.DataFrame, pairs: pd.DataFrame, seed: int) -> pd.DataFrame:
    if not steps["agents"][steps["role"] == "ego"].any():
        raise Unsupported("No other road user ever enters an ego's zones, so there is no risk to score.")
    rows = np.random.default_rng(seed).choice(len(pairs), min(len(pairs), MOST_PAIRS), replace=False)
    return pairs.take(rows).assign(distance=lambda sample: sample["distance"].clip(lower=NEAREST))


def _split(
    steps: pd.DataFrame, pairs: pd.DataFrame, part: tuple[float, float], seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The pairs to fit on, and those of the tracks in this part of a seeded order.

    Two egos see each other, so a held-out ego is kept out of the fit as an agent too.
    """
    step = pairs["step"].to_numpy()
    names = steps["ego"].cat.categories.union(pairs["agent"].cat.categories)
    scene = codes(steps["scene"]).astype(np.int64)[step] * len(names)
    ego = scene + codes(steps["ego"].cat.set_categories(names))[step]
    agent = scene + codes(pairs["agent"].cat.set_categories(names))
    owner = ego
    if len(np.unique(ego)) < FEWEST_EGOS:
        # Holding out one of a few egos would lose its whole scene, so they stay and their agents are split.
        ego = agent = owner = np.where(np.isin(agent, ego), np.maximum(ego, agent), agent)
    tracks = np.random.default_rng(seed).permutation(np.unique(owner))
    held = tracks[round(part[0] * len(tracks)) : round(part[1] * len(tracks))]
    return pairs[~np.isin(ego, held) & ~np.isin(agent, held)], pairs[np.isin(owner, held)]


def _unconditional(steps: pd.DataFrame, pairs: pd.DataFrame) -> SpacingModel:
    inputs, log_distance = pair_inputs(steps, pairs), np.log(pairs["distance"])
    values = measures(inputs)
    labels = {name: pd.Series(inputs[name]) for name in LABELS}
    encoder = Encoder(
        low=values.min(0),
        high=values.max(0),
        mean=values.mean(0, float).astype(np.float32),
        std=np.maximum(values.std(0, float), 0.1).astype(np.float32),
        shares={
            name: {level: (column == level).mean() for level in commonest(column, 32)}
            for name, column in labels.items()
        },
    )
    return SpacingModel(
        encoder=encoder,
        log_mean=log_distance.mean(),
        log_std=max(log_distance.std(ddof=0), 0.01),
        note="Too few tracks to train the spacing network: risk comes from one lognormal for all encounters.",
    )


@one_thread()  # the same weights on any number of cores
def _fit(steps: pd.DataFrame, pairs: pd.DataFrame, settings: SpacingSettings, seed: int) -> SpacingModel:
    model = _unconditional(steps, pairs)
    training, validation = _split(steps, pairs, (0, VALIDATION_SHARE), seed + 1)
    if min(len(training), len(validation)) < FEWEST_PAIRS:
        return model
    sides = training, validation.head(MOST_VALIDATION_PAIRS)
    inputs = [pair_inputs(steps, side) for side in sides]
    features = [model.encoder.features(side) for side in inputs]
    distances = [side["distance"].to_numpy() for side in sides]

    def negative_log_likelihood(outputs: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
        mean, log_std = log_spacing(outputs)
        return (0.5 * ((target - mean) * torch.exp(-log_std)) ** 2 + log_std).mean()

    def absolute_error(outputs: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
        return (outputs[:, 0] - target).abs().mean()

    targets = [(np.log(distance) - model.log_mean) / model.log_std for distance in distances]
    layers = _train(
        features, targets, (*settings.hidden, 2), negative_log_likelihood, settings.steps, settings, seed
    )
    note = (
        ""
        if layers
        else "The spacing network did no better on unseen tracks than one lognormal, which is used."
    )
    model = model.model_copy(update={"layers": layers, "note": note})
    targets = [
        (distance - np.exp(model.lognormal(side)[0])) / np.exp(model.log_mean)
        for distance, side in zip(distances, inputs, strict=True)
    ]
    layers = _train(
        features, targets, (*settings.residual_hidden, 1), absolute_error, settings.steps // 2, settings, seed
    )
    return model.model_copy(update={"residual_layers": layers})


def _train(
    features: list[np.ndarray],
    targets: list[np.ndarray],
    widths: Sequence[int],
    loss: Loss,
    updates: int,
    settings: SpacingSettings,
    seed: int,
) -> list[np.ndarray]:
    """The layers that did best on the validation side; none if nothing beat an output of zero."""
    x, x_check, y, y_check = (torch.tensor(array, dtype=torch.float32) for array in (*features, *targets))
    generator = torch.Generator().manual_seed(seed)
    layers = []
    for fan_in, fan_out in pairwise([x.shape[1], *widths]):
        layers += [torch.randn(fan_in, fan_out, generator=generator) / fan_in**0.5, torch.zeros(fan_out)]
    layers[-2].zero_()
    weights = [layer.requires_grad_() for layer in layers]
    optimiser = Optimiser(weights, settings.learning_rate, weight_decay=0.01, beta2=0.999)
    best: list[np.ndarray] = []
    least, best_update = loss(forward(layers, x_check, torch.relu_), y_check).item(), 0
    for update in range(1, updates + 1):
        optimiser.learning_rate = settings.learning_rate * (1 - (update - 1) / updates)
        batch = torch.randint(len(x), (settings.batch,), generator=generator)
        optimiser.step(
            loss(forward(layers, x.index_select(0, batch), torch.relu_), y[batch]), max_grad_norm=1.0
        )
        if update % CHECK_EVERY == 0 or update == updates:
            progress("Learning usual spacings", update, updates)
            with torch.no_grad():
                error = loss(forward(layers, x_check, torch.relu_), y_check).item()
            if error < least:
                least, best_update, best = error, update, [layer.detach().numpy().copy() for layer in layers]
            if update - best_update >= PATIENCE * CHECK_EVERY:
                break
    progress("Learning usual spacings", updates, updates)
    return best

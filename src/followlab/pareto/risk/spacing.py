"""The GSSM spacing model: which distances are usual in an encounter like this one, and the risk (eq. 2)."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pydantic import AliasChoices, Field
from scipy.special import log_ndtr

from followlab.pareto.stored import Stored

# Nothing here may reveal the distance: no zone, rank or offset.
OF_EGO = ["speed", "acceleration", "length", "width"]
OF_PAIR = ["relative_speed", "agent_speed", "agent_acceleration", "agent_length", "agent_width"]
LABELS = ["agent_kind", "context", "road"]
NEAREST = 0.01  # m; a lognormal has no zero
PAIRS_AT_ONCE = 2048  # keeps the layers in the processor's cache

Inputs = Mapping[str, Any]


def risk_score(distance: np.ndarray, mu: np.ndarray, sigma: np.ndarray) -> np.ndarray:
    """Eq. 2: 0 at the median spacing, and one more for each tenfold fall in the chance of being so close."""
    z = (np.log(np.maximum(distance, NEAREST, dtype=float)) - mu) / sigma
    # Far into the lower tail -ln P(S > s) underflows, but there it equals P(S < s).
    log_hazard = np.where(z < -8, log_ndtr(z), np.log(-log_ndtr(-np.maximum(z, -8))))
    return (np.log(np.log(2)) - log_hazard) / np.log(10)


def _relu(values: np.ndarray) -> np.ndarray:
    return np.maximum(values, 0, out=values)


def forward(layers: Sequence[Any], inputs: Any, relu: Callable[[Any], Any] = _relu) -> Any:
    """A network on numpy arrays or, with torch's `relu`, tensors; `layers` alternates weights and biases."""
    for depth in range(0, len(layers), 2):
        inputs = (relu(inputs) if depth else inputs) @ layers[depth] + layers[depth + 1]
    return inputs


def log_spacing(outputs: Any) -> tuple[Any, Any]:
    """The mean and the log standard deviation of the standardised log distance."""
    return outputs[:, 0], outputs[:, 1].clip(-3, 2)


def pair_inputs(steps: pd.DataFrame, pairs: pd.DataFrame) -> Inputs:
    """What the model may know of each pair."""
    step = pairs["step"].to_numpy()
    own = {name: steps[name].array[step] for name in [*OF_EGO, "context", "road"]}
    return own | {name: pairs[name].array for name in [*OF_PAIR, "approach", "agent_kind"]}


def measures(inputs: Inputs) -> np.ndarray:
    approach = np.radians(np.asarray(inputs["approach"], np.float32))
    columns = [np.asarray(inputs[name], np.float32) for name in OF_EGO + OF_PAIR]
    return np.column_stack([*columns, np.cos(approach), np.sin(approach)])


def _formerly(name: str, in_format_1: str) -> Any:
    return Field(validation_alias=AliasChoices(name, in_format_1))


class Encoder(Stored):
    """Turns inputs into standardised features, held within the range that was fitted on."""

    low: np.ndarray
    high: np.ndarray
    mean: np.ndarray = _formerly("mean", "centre")
    std: np.ndarray = _formerly("std", "spread")
    shares: dict[str, dict[str, float]]  # of each level of each label

    def features(self, inputs: Inputs) -> np.ndarray:
        blocks = [(measures(inputs).clip(self.low, self.high) - self.mean) / self.std]
        for name, shares in self.shares.items():
            # An unseen or missing label takes the last row: the average of those seen.
            table = np.vstack([np.eye(len(shares)) - list(shares.values()), np.zeros(len(shares))])
            labels = inputs[name]
            level = np.append(pd.Index(list(shares)).get_indexer(labels.categories), -1)[labels.codes]
            blocks.append(table.astype(np.float32)[level])
        return np.hstack(blocks)


class SpacingModel(Stored):
    """A lognormal whose parameters come from a network, and a second network that corrects its median."""

    encoder: Encoder
    log_mean: float
    log_std: float = _formerly("log_std", "log_spread")  # both of the log distance
    layers: list[np.ndarray] = []  # none: one lognormal for every encounter
    residual_layers: list[np.ndarray] = []
    held_out: dict[str, Any] = {}
    note: str = ""

    def lognormal(self, inputs: Inputs) -> tuple[np.ndarray, np.ndarray]:
        """Each pair's mu and sigma."""
        mean, log_std = log_spacing(self._outputs(self.layers, inputs, 2))
        return self.log_mean + self.log_std * mean, self.log_std * np.exp(log_std)

    def distance(self, inputs: Inputs) -> np.ndarray:
        """The point prediction in metres: the median, corrected by the residual network."""
        correction = self._outputs(self.residual_layers, inputs, 1)[:, 0] * np.exp(self.log_mean)
        return np.maximum(np.exp(self.lognormal(inputs)[0]) + correction, 0)

    def risk(self, steps: pd.DataFrame, pairs: pd.DataFrame) -> np.ndarray:
        """Eq. 2 for every pair."""
        risk, at_once = np.empty(len(pairs)), 64 * PAIRS_AT_ONCE
        for begin in range(0, len(pairs), at_once):
            part = pairs.iloc[begin : begin + at_once]
            mu, sigma = self.lognormal(pair_inputs(steps, part))
            risk[begin : begin + at_once] = risk_score(part["distance"].to_numpy(), mu, sigma)
        return risk

    def _outputs(self, layers: list[np.ndarray], inputs: Inputs, width: int) -> np.ndarray:
        features = self.encoder.features(inputs)
        outputs = np.zeros((len(features), width))
        for begin in range(0, len(features) if layers else 0, PAIRS_AT_ONCE):
            outputs[begin : begin + PAIRS_AT_ONCE] = forward(layers, features[begin : begin + PAIRS_AT_ONCE])
        return outputs

"""A saved analysis, which scores trajectories that it was not fitted on."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from followlab.core.columns import constant
from followlab.core.errors import InputError
from followlab.core.tensor_files import Saved, bytes_of
from followlab.pareto import extra_metrics
from followlab.pareto.encounters.delay import DelayModel
from followlab.pareto.encounters.egos import Egos, analysed, choose_egos, list_vehicles
from followlab.pareto.encounters.tables import TRACK_COLUMNS, find_encounters, join_encounters
from followlab.pareto.front.dominance import headroom, place
from followlab.pareto.front.objectives import Scalers, objectives_from, score_steps
from followlab.pareto.front.surface import Surface
from followlab.pareto.metrics import MetricFunction, measure
from followlab.pareto.risk.spacing import SpacingModel, risk_score
from followlab.pareto.risk.tail import Tail
from followlab.pareto.settings import OBJECTIVES, ParetoSettings
from followlab.pareto.stored import Stored
from followlab.tracks.schema import USUAL_SIZE


class Scored(NamedTuple):
    objectives: pd.DataFrame  # as objectives.parquet
    metrics: pd.DataFrame  # every step, dropped ones too
    account: pd.DataFrame


class FollowingScores(NamedTuple):
    """Both have the inputs' shape and one more axis: safety, efficiency, interaction."""

    objectives: np.ndarray
    headroom: np.ndarray


class Analysis(Stored):
    """Everything that was fitted: the risk and delay models, the scalers, the front and its surface."""

    data: str
    settings: ParetoSettings
    spacing: SpacingModel
    tail: Tail
    delay: DelayModel
    scalers: Scalers
    front: np.ndarray
    surface: Surface
    usual_sizes: dict[str, float]  # of the egos and their leaders

    @classmethod
    def load(cls, saved: Saved) -> Self:
        """From the bytes of `analysis.safetensors`, or its path."""
        return cls.from_bytes(bytes_of(saved))

    def score(
        self,
        tracks: pd.DataFrame,
        egos: Egos = "automated",
        context: str | None = None,
        functions: Mapping[str, MetricFunction] | None = None,
    ) -> Scored:
        """Place prepared tracks in this analysis's space. Nothing is refitted.

        `context` names the fitted context to judge them by, if their own is not one of them. A saved file
        never chooses code to run, so `functions` must hold any metric of your own, by name.
        """
        if missing := [name for name in TRACK_COLUMNS if name not in tracks]:
            raise InputError(
                f"These tracks lack {', '.join(missing)}. Prepare them with `read_tracks` first."
            )
        for name, metric in self.settings.metrics.items():
            own = metric.function and not metric.function.startswith(f"{extra_metrics.__name__}:")
            if own and name not in (functions or {}):
                raise InputError(
                    f"This analysis uses {metric.function}. Pass it as functions={{'{name}': ...}}."
                )
        chosen = choose_egos([list_vehicles(tracks)], egos, len(tracks), 0, 0)
        steps, pairs = join_encounters([find_encounters(tracks, analysed(chosen), self.settings)])
        if context or len(self.scalers.by_context) == 1:
            steps["context"] = constant(self._context(context), len(steps))
        for found in steps["context"].unique():
            self._context(found)
        risk = self.spacing.risk(steps, pairs)
        metrics = measure(steps, pairs, risk, self.tail, self.delay, self.settings, functions)
        scores, account = score_steps(metrics, chosen, self.scalers, self.settings)
        return Scored(place(scores, self.front), metrics, account)

    def score_following(
        self,
        gap: np.ndarray,
        speed: np.ndarray,
        leader_speed: np.ndarray,
        acceleration: np.ndarray,
        jerk: np.ndarray,
        context: str | None = None,
    ) -> FollowingScores:
        """The objectives of a car on a straight road, as far as one steady leader of usual size defines them.

        Gain and added metrics have no part. Nothing is filtered: a value past a scaler's range scores as its
        end does, so standing still has the worst headway. The default context is the largest.
        """
        context = self._context(context)
        arrays = np.broadcast_arrays(gap, speed, leader_speed, acceleration, jerk)
        gap, speed, leader_speed, acceleration, jerk = (np.asarray(array, float).ravel() for array in arrays)
        sizes, count = self.usual_sizes, len(gap)
        distance = np.maximum(gap + (sizes["length"] + sizes["agent_length"]) / 2, 0)
        inputs = {
            **{name: np.full(count, size) for name, size in sizes.items()},
            "speed": speed,
            "acceleration": acceleration,
            "relative_speed": np.abs(speed - leader_speed),
            "approach": np.where(speed >= leader_speed, 0.0, 180.0),
            "agent_speed": leader_speed,
            "agent_acceleration": np.zeros(count),
            "agent_kind": constant("car", count),
            "context": constant(context, count),
            "road": constant("", count),
        }
        metrics = {
            "risk": risk_score(distance, *self.spacing.lognormal(inputs)),
            "headway": distance / np.maximum(speed, self.settings.headway.min_speed),
            "jerk": np.abs(jerk),
            "deceleration": np.maximum(-acceleration, 0),
        }
        scaler = self.scalers.by_context[context]
        scores = {
            name: scaler.score(name, scaler.unit(name, values), self.settings)
            for name, values in metrics.items()
            if name in scaler.ranges and not self.settings.metrics[name].function
        }
        objectives = objectives_from(scores, self.settings)
        if undefined := [name for name in OBJECTIVES if name not in objectives]:
            raise InputError(
                f"In this analysis, a leader alone defines none of the metrics of {undefined[0]}."
            )
        points, shape = np.column_stack(list(objectives.values())), (*arrays[0].shape, 3)
        return FollowingScores(points.reshape(shape), headroom(points, self.front).reshape(shape))

    def _context(self, name: str | None) -> str:
        known = list(self.scalers.by_context)
        if name is not None and name not in known:
            raise InputError(
                f"This analysis has no context '{name}'. Pass context= one of: {', '.join(known)}."
            )
        return name or known[0]


def usual_sizes(steps: pd.DataFrame) -> dict[str, float]:
    """The median size of the egos and of their leaders; a car's if they have none."""
    egos = steps[steps["role"] == "ego"]
    sizes: dict[str, float] = {}
    for name, of_car in zip(("length", "width"), USUAL_SIZE["car"], strict=True):
        leaders = egos[f"leader_{name}"].dropna()
        sizes |= {name: egos[name].median(), f"agent_{name}": leaders.median() if len(leaders) else of_car}
    return sizes

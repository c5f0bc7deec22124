"""Which vehicles an analysis is about, and which others are placed in the same space beside them."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from followlab.core.errors import InputError, Unsupported
from followlab.tracks.schema import MOTOR_VEHICLES, is_ready_made

Egos = str | int | Sequence[str | int]
KEY = ["scene", "ego", "driver"]
MOVING = 0.5  # m/s
FEWEST_VEHICLES = 5  # below this, resampling says nothing
NOT_SAMPLED = "not in the sample (pareto.max_steps)"
SELECTORS = {"automated": ["av"], "av": ["av"], "human": ["human"], "all": ["av", "human"]}


def ego_keys(tracks: pd.DataFrame) -> pd.DataFrame:
    """Each row's scene, vehicle and driver. A driver is human unless marked automated."""
    automated = (tracks["automated"] == "yes").to_numpy(np.int8)
    return pd.DataFrame(
        {
            "scene": tracks["scene"].array,
            "ego": tracks.get("vehicle", tracks["track"]).array,
            "driver": pd.Categorical.from_codes(automated, ["human", "av"]),
        }
    )


def vehicle_numbers(steps: pd.DataFrame) -> np.ndarray:
    """Each step's vehicle, numbered from 0."""
    return steps.groupby(["scene", "ego"]).ngroup().to_numpy()


def list_vehicles(tracks: pd.DataFrame) -> pd.DataFrame:
    """One row per motor vehicle and driver of a partition, with its timesteps and top speed."""
    if is_ready_made(tracks):
        raise Unsupported(
            "This source holds ready-made leader-follower pairs. "
            "The Pareto analysis needs tracks of the surrounding traffic."
        )
    rows = ego_keys(tracks).assign(speed=tracks["speed"].array)[
        tracks["kind"].isin(MOTOR_VEHICLES).to_numpy()
    ]
    vehicles = rows.groupby(KEY, sort=False)["speed"].agg(steps="size", top_speed="max")
    return vehicles.reset_index().astype(dict.fromkeys(KEY, str))


def choose_egos(
    vehicles: Iterable[pd.DataFrame], egos: Egos, max_steps: int, compared_steps: int, seed: int
) -> pd.DataFrame:
    """The chosen vehicles, with their `role` (ego or compared) and any reason to be `left_out`."""
    everyone = pd.concat(vehicles).sort_values(KEY, ignore_index=True)
    wanted = _wanted(everyone, egos)
    moving = everyone["top_speed"] >= MOVING
    if not (wanted & moving).any():
        raise Unsupported("None of the vehicles that `egos` selects ever moves.")
    order = np.random.default_rng(seed).permutation(len(everyone))
    sampled = _sample(everyone["steps"], wanted & moving, order, max_steps)
    others = moving & ~everyone["driver"].isin(everyone["driver"][wanted])
    others &= everyone["scene"].isin(everyone["scene"][sampled])
    compared = _sample(everyone["steps"], others, order, compared_steps)
    left_out = np.select([~moving, wanted & ~sampled], ["vehicle never moves", NOT_SAMPLED], "")
    chosen = everyone.assign(role=np.where(wanted, "ego", "compared"), left_out=left_out)
    return chosen[wanted | compared].drop(columns="top_speed").reset_index(drop=True)


def analysed(chosen: pd.DataFrame) -> pd.DataFrame:
    return chosen[chosen["left_out"] == ""]


def _sample(steps: pd.Series, eligible: pd.Series, order: np.ndarray, budget: int) -> pd.Series:
    """Whole vehicles, taken in the given order until the budget of timesteps is reached."""
    shuffled = steps.where(eligible, 0).iloc[order]
    return eligible & (shuffled.cumsum() - shuffled < budget).sort_index()


def _wanted(everyone: pd.DataFrame, egos: Egos) -> pd.Series:
    if isinstance(egos, str) and egos in SELECTORS:
        wanted = everyone["driver"].isin(SELECTORS[egos])
        if not wanted.any():
            missing = {"human": "human-driven vehicle", "all": "motor vehicle"}.get(egos, "automated vehicle")
            raise Unsupported(
                f"This source has no {missing}. The parameter `egos` selects the vehicles to analyse: "
                "automated, human, all, or a list of ids (--params=egos=human)."
            )
        return wanted
    ids = [str(name) for name in ([egos] if isinstance(egos, str | int) else egos)]
    in_scene = everyone["scene"] + ":" + everyone["ego"]
    unknown = sorted(set(ids) - set(everyone["ego"]) - set(in_scene))
    if unknown or not ids:
        raise InputError(
            f"`egos` names no motor vehicle of this source: {', '.join(unknown) or 'the list is empty'}. "
            f"Give automated, human, all, or ids such as {', '.join(everyone['ego'].head(3))} "
            "(or scene:id for one scene's)."
        )
    return everyone["ego"].isin(ids) | in_scene.isin(ids)

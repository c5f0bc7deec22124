"""From tracks to two tables: `steps`, one row per ego timestep, and `pairs`, one per agent in its zones."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from followlab.core.columns import as_text, codes, constant, join_tables, ranges, starts_of, without_unused
from followlab.core.units import RATE
from followlab.pareto.encounters.correlation import correlation_delays
from followlab.pareto.encounters.egos import KEY, MOVING, ego_keys
from followlab.pareto.encounters.exclusions import Encounters, without_repeats
from followlab.pareto.encounters.zones import Detections, find_detections, zones_facing
from followlab.pareto.settings import ParetoSettings
from followlab.tracks.cleaning import owner_keys
from followlab.tracks.kinematics import smoothed_derivative
from followlab.tracks.schema import MOTOR_VEHICLES

NUMBERS = ["frame", "x", "y", "heading", "speed", "length", "width", "gap"]
TEXT = ["scene", "track", "leader", "kind", "automated"]
TRACK_COLUMNS = TEXT + NUMBERS
OPTIONAL_COLUMNS = ["vehicle", "context", "road", "lane"]


@dataclass(frozen=True)
class _Traffic:
    """A partition in order, with its motion. Vectors are complex numbers, x + iy."""

    tracks: pd.DataFrame
    starts: np.ndarray
    velocity: np.ndarray
    acceleration: np.ndarray  # along the direction of travel
    track: np.ndarray
    leader: np.ndarray  # numbered as `track` is

    def at(self, column: str, rows: np.ndarray) -> np.ndarray:
        """A column's values at these rows; missing where a row is -1."""
        return self.tracks[column].array.take(rows, allow_fill=True)

    def first_row(self, rows: np.ndarray) -> np.ndarray:
        return self.starts[np.searchsorted(self.starts, rows, "right") - 1]


def find_encounters(tracks: pd.DataFrame, chosen: pd.DataFrame, settings: ParetoSettings) -> Encounters:
    """The steps and pairs of one partition, which must hold some of the chosen vehicles."""
    tracks = _in_order(tracks[tracks["scene"].isin(chosen["scene"])], settings.context_by)
    frame = tracks["frame"].to_numpy()
    starts = starts_of(codes(tracks["scene"]), codes(tracks["track"]), frame - np.arange(len(frame)))
    x, y, heading = (tracks[name].to_numpy(float) for name in ("x", "y", "heading"))

    def vector(order: int) -> np.ndarray:
        values = np.empty(len(x), complex)
        values.real, values.imag = (
            smoothed_derivative(axis, starts, order, settings.smoothing_s) for axis in (x, y)
        )
        return values

    steps, rows = _ego_rows(tracks, starts, chosen)
    # Rounding clears the arithmetic's noise, which would otherwise rank steadily cruising vehicles.
    jerk = np.abs(vector(3)[rows]).round(6)
    velocity = vector(1)
    brief = np.isnan(velocity)
    velocity[brief] = tracks["speed"].to_numpy()[brief] * np.exp(1j * heading[brief])
    along = (vector(2) * _direction(velocity, heading, MOVING).conj()).real
    leader = codes(tracks["leader"].cat.set_categories(tracks["track"].cat.categories))
    traffic = _Traffic(
        tracks, starts, velocity, np.nan_to_num(along).round(6), codes(tracks["track"]), leader
    )

    moment = tracks.groupby(["scene", "frame"]).ngroup().to_numpy()
    detected = find_detections(moment, x, y, heading, rows, settings.zones)
    own = {
        name: traffic.at(name, rows)
        for name in ("context", "road", "lane", "x", "y", "speed", "length", "width")
    }
    steps = steps.assign(
        time=frame[rows] / RATE,
        stretch_step=_steps_into_stretch(rows, traffic, steps),
        **own,
        acceleration=traffic.acceleration[rows],
        jerk=jerk,
        agents=np.bincount(detected.step, minlength=len(rows)),
        **_leaders(traffic, rows, detected, settings),
        **_followers(traffic, rows, detected, settings),
    )
    return steps, _pairs(traffic, rows, detected)


def join_encounters(parts: Iterable[Encounters]) -> Encounters:
    """The steps and pairs of several partitions as one, with `pairs.step` pointing into the whole."""
    steps, pairs, offset = [], [], 0
    for part_steps, part_pairs in parts:
        steps.append(part_steps)
        pairs.append(part_pairs.assign(step=part_pairs["step"] + offset))
        offset += len(part_steps)
    return without_repeats(without_unused(join_tables(steps)), without_unused(join_tables(pairs)))


def _in_order(tracks: pd.DataFrame, context_by: str) -> pd.DataFrame:
    absent = pd.Series(constant("all", len(tracks)), tracks.index)
    labels = {"context": context_by, "road": "road", "lane": "lane"}
    text = {name: as_text(tracks.get(column, absent)) for name, column in labels.items()}
    if text["context"].isna().any():
        text["context"] = as_text(pd.Series(text["context"], dtype=object).fillna("unknown"))
    text["vehicle"] = as_text(tracks.get("vehicle", tracks["track"]))
    text |= {name: as_text(tracks[name]) for name in TEXT}
    tracks = tracks[NUMBERS].assign(**text)
    order = np.lexsort((tracks["frame"], owner_keys(tracks, ["scene", "track"])))
    return tracks.take(order).reset_index(drop=True)


def _direction(vectors: np.ndarray, heading: np.ndarray, shortest: float) -> np.ndarray:
    """Unit vectors; the heading's where a vector is too short to have a direction."""
    length = np.abs(vectors)
    units = vectors / np.maximum(length, shortest)
    units[length < shortest] = np.exp(1j * heading[length < shortest])
    return units


def _ego_rows(
    tracks: pd.DataFrame, starts: np.ndarray, chosen: pd.DataFrame
) -> tuple[pd.DataFrame, np.ndarray]:
    runs = np.union1d(starts, starts_of(codes(tracks["automated"]), codes(tracks["kind"])))
    heads = tracks.take(runs[:-1])
    keys = ego_keys(heads).astype(str).merge(chosen[[*KEY, "role"]], how="left", on=KEY)
    wanted = keys["role"].notna().to_numpy() & heads["kind"].isin(MOTOR_VEHICLES).to_numpy()
    lengths = np.diff(runs)
    keys = keys[wanted].astype("category")
    steps = keys.take(np.repeat(np.arange(len(keys)), lengths[wanted])).reset_index(drop=True)
    return steps, np.flatnonzero(np.repeat(wanted, lengths))


def _steps_into_stretch(rows: np.ndarray, traffic: _Traffic, steps: pd.DataFrame) -> np.ndarray:
    """How many rows directly above each step are the same ego's preceding frames."""
    stretches = starts_of(rows - np.arange(len(rows)), traffic.first_row(rows), codes(steps["driver"]))
    return ranges(np.diff(stretches))


def _nearest(detected: Detections, eligible: np.ndarray, steps: int) -> tuple[np.ndarray, np.ndarray]:
    """Per step, the row of the nearest eligible agent and its distance; -1 and NaN if there is none."""
    found = np.flatnonzero(eligible)
    found = found[np.argsort(detected.distance[found], kind="stable")]
    step, first = np.unique(detected.step[found], return_index=True)
    row, distance = np.full(steps, -1), np.full(steps, np.nan)
    row[step], distance[step] = detected.agent_row[found[first]], detected.distance[found[first]]
    return row, distance


def _leaders(
    traffic: _Traffic, rows: np.ndarray, detected: Detections, settings: ParetoSettings
) -> dict[str, np.ndarray]:
    ahead = detected.zones & zones_facing(settings.zones, 0) > 0
    leader, distance = _nearest(
        detected,
        ahead & (traffic.track[detected.agent_row] == traffic.leader[rows][detected.step]),
        len(rows),
    )
    known = leader >= 0
    speed = np.asarray(traffic.at("speed", leader))
    same = known & np.roll(known, 1) & (leader - np.roll(leader, 1) == 1) & (rows > traffic.first_row(rows))
    change = np.where(same, distance - np.roll(distance, 1), np.nan) * RATE
    change = np.where(same, change, np.roll(change, -1))
    return {
        "leader": traffic.at("vehicle", leader),
        "leader_distance": distance,
        "gap": np.where(known, traffic.at("gap", rows), np.nan),
        "leader_speed": speed,
        "leader_acceleration": np.where(known, traffic.acceleration[leader], np.nan),
        "leader_length": traffic.at("length", leader),
        "leader_width": traffic.at("width", leader),
        "speed_mismatch": np.abs(change - (speed - traffic.at("speed", rows))),
    }


def _followers(
    traffic: _Traffic, rows: np.ndarray, detected: Detections, settings: ParetoSettings
) -> dict[str, np.ndarray]:
    rules = settings.follower
    desired = rules.standstill_m + rules.headway_s * np.asarray(traffic.at("speed", rows))
    eligible = traffic.leader[detected.agent_row] == traffic.track[rows][detected.step]
    eligible &= detected.zones & zones_facing(settings.zones, 180) > 0
    eligible &= np.abs(detected.distance - desired[detected.step]) <= rules.tolerance_m
    follower, distance = _nearest(detected, eligible, len(rows))

    # The run of frames in which the follower stays behind this same track.
    runs = np.union1d(traffic.starts, starts_of(traffic.leader))
    run = np.searchsorted(runs, np.maximum(follower, 0), "right")
    ego_stop = traffic.starts[np.searchsorted(traffic.starts, rows, "right")]
    first, stop = runs[run - 1], np.minimum(runs[run], follower + ego_stop - rows)
    window, ego_first = round(rules.gain_window_s * RATE), traffic.first_row(rows)
    automated = np.asarray(traffic.at("automated", follower) == "yes")
    kind = np.where(automated, "av", np.asarray(traffic.at("kind", follower), object))
    return {
        "follower": traffic.at("vehicle", follower),
        "follower_type": as_text(pd.Series(kind)),
        "follower_distance": distance,
        "follower_speed": traffic.at("speed", follower),
        "correlation_delay": correlation_delays(
            traffic.acceleration, rows, ego_first, follower, first, stop, rules
        ),
        "acceleration_rms": trailing_rms(traffic.acceleration, rows, ego_first, window),
        "follower_acceleration_rms": trailing_rms(traffic.acceleration, follower, first, window),
    }


def trailing_rms(values: np.ndarray, rows: np.ndarray, first: np.ndarray, window: int) -> np.ndarray:
    """The RMS of the `window` values that end at each of `rows`; NaN if they begin before `first`."""
    squares = np.zeros(len(rows))
    for back in range(window):
        squares += values[np.maximum(rows - back, 0)] ** 2
    return np.where(rows - window + 1 >= first, np.sqrt(squares / window), np.nan)


def _pairs(traffic: _Traffic, rows: np.ndarray, detected: Detections) -> pd.DataFrame:
    heading = np.asarray(traffic.at("heading", rows))[detected.step]
    relative = traffic.velocity[rows][detected.step] - traffic.velocity[detected.agent_row]
    relative_speed = np.abs(relative)
    # With no relative motion there is no such frame, and the ego's own stands in.
    turn = np.where(relative_speed < 1e-6, 0, np.angle(relative) - heading)
    measures = {
        "relative_speed": relative_speed,
        "approach": (detected.bearing - np.degrees(turn) + 180) % 360 - 180,
        "agent_acceleration": traffic.acceleration[detected.agent_row],
        **{f"agent_{name}": traffic.at(name, detected.agent_row) for name in ("speed", "length", "width")},
    }
    return pd.DataFrame(
        {
            "step": detected.step,
            "agent": traffic.at("vehicle", detected.agent_row),
            "agent_kind": traffic.at("kind", detected.agent_row),
            "zones": detected.zones,
            "distance": detected.distance,
            "bearing": detected.bearing,
            **{name: np.asarray(values, np.float32) for name, values in measures.items()},
        },
        copy=False,
    )

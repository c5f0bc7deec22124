"""Car-following events from tracks, by a paper's rules."""

from collections.abc import Iterable, Iterator
from math import ceil, inf, radians

import numpy as np
import pandas as pd

from followlab.core.columns import codes, ranges, starts_of
from followlab.core.errors import InputError
from followlab.core.units import DT, RATE
from followlab.events.funnel import finish_funnel, funnel_row, refuse_empty
from followlab.events.repeats import count_once
from followlab.events.schema import OPTIONAL_COLUMNS, TYPES, event_starts, regroup, split_names
from followlab.events.screening import SCREENS
from followlab.events.settings import ExtractionSettings, Rules
from followlab.events.stretches import Stretches
from followlab.tracks.digests import hash_rounded
from followlab.tracks.schema import MOTOR_VEHICLES, is_ready_made, leader_rows, track_starts

TRACK_COLUMNS = (
    *("scene", "track", "vehicle", "frame", "length", "kind", "automated", "heading", "speed"),
    *("leader", "gap", "leader_speed", "changing_lane", "ready_made", "driver", *OPTIONAL_COLUMNS),
)
_READY_MADE = "ready-made pairs"
_GAP_JUMP_M = 2.0  # in one step, beyond what the speeds explain


def extract_events(
    tracks: pd.DataFrame, settings: ExtractionSettings | None = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The events of prepared tracks, and the funnel; an error that names the rule if no event is left."""
    settings = settings or ExtractionSettings()
    events, funnel, _ = finish_events(*extract_partition(tracks, settings), settings)
    refuse_empty(funnel)
    return events, funnel


def extract_partition(
    tracks: pd.DataFrame, settings: ExtractionSettings
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One partition's uncut events, which may be none, and its share of the funnel."""
    rules = settings.in_force(is_ready_made(tracks))
    if rules.max_duration_s < rules.min_duration_s:
        raise InputError(
            f"extraction.max_duration_s is {rules.max_duration_s:g}, so no event can last the "
            f"{rules.min_duration_s:g} s of extraction.min_duration_s."
        )
    least = _least_steps(rules)
    leader, types = leader_rows(tracks), _vehicle_types(tracks)
    funnel = []
    for rule, setting, stretches in _apply_rules(tracks, leader, types, rules, settings.roads, least):
        row = funnel_row(rule, setting, stretches, least, tracks["scene"])
        if setting == "roads":
            row["roads_present"] = ", ".join(tracks["road"].dropna().unique()) if "road" in tracks else ""
        funnel.append(row)
    return _event_table(tracks, leader, types, stretches), pd.DataFrame(funnel)


def finish_events(
    events: pd.DataFrame, shares: pd.DataFrame, settings: ExtractionSettings
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """What needs all partitions together. Returns the events, the whole funnel, and the events left out."""
    rules = settings.in_force((shares["rule"] == _READY_MADE).any())
    least, rows = _least_steps(rules), []

    def count(rule: str, setting: str = "") -> None:
        starts = event_starts(events)
        rows.append(funnel_row(rule, setting, Stretches(starts[:-1], starts[1:]), least, events["scene"]))

    events, repeats = count_once(events)
    if len(repeats):
        count("not read twice")
    if rules.max_duration_s < inf:
        events = _in_pieces(events, least, int(rules.max_duration_s * RATE + 1e-6))
        count(f"pieces of at most {rules.max_duration_s:g} s", "max_duration_s")
    left_out = [repeats]
    for rule, screen in SCREENS.items():
        events, dropped = screen(events)
        left_out.append(dropped)
        if len(dropped):
            count(rule)
    funnel = finish_funnel(pd.concat([shares, pd.DataFrame(rows)], ignore_index=True))
    return events, funnel, pd.concat(left_out, ignore_index=True)


def _least_steps(rules: Rules) -> int:
    return max(2, ceil(rules.min_duration_s * RATE - 1e-6))


def _in_pieces(events: pd.DataFrame, least: int, longest: int) -> pd.DataFrame:
    starts = event_starts(events)
    steps = np.diff(starts)
    if not (steps > longest).any():
        return events
    # Where equal pieces would be too short, cut whole ones and lose the remainder.
    uneven = steps // -(-steps // longest) < least
    pieces = Stretches(starts[:-1], starts[1:] - uneven * (steps % longest)).at_most(longest)
    pieces = pieces.only(pieces.steps >= least)
    labels = events.iloc[pieces.begin]
    pair, frame = split_names(labels["event"])
    frame += (labels["time"] * RATE).round().astype(int)
    return regroup(events, labels.assign(event=pair + "@" + frame.astype(str)), pieces.rows(), pieces.steps)


def _vehicle_types(tracks: pd.DataFrame) -> np.ndarray:
    """Positions in TYPES. Automation comes first: an automated truck is an `av`."""
    automated = tracks["automated"]
    tests = {
        "av": automated == "yes",
        "truck": tracks["kind"].isin(["truck", "bus"]),
        "human": automated == "no",
    }
    choices = [np.int8(TYPES.index(name)) for name in tests]
    return np.select([test.to_numpy() for test in tests.values()], choices, np.int8(TYPES.index("unknown")))


def _apply_rules(
    tracks: pd.DataFrame,
    leader: np.ndarray,
    types: np.ndarray,
    rules: Rules,
    roads: str | list[str] | None,
    least: int,
) -> Iterator[tuple[str, str, Stretches]]:
    """Each rule in force: its name, the setting that changes it, and what is left after it."""
    gap, speed = tracks["gap"].to_numpy(), tracks["speed"].to_numpy()
    leader_speed = tracks["leader_speed"].to_numpy()
    starts = track_starts(tracks)
    left = Stretches(starts[:-1], starts[1:]).where(tracks["kind"].isin(MOTOR_VEHICLES).to_numpy())
    ready_made = is_ready_made(tracks)
    if not ready_made:  # there, half the rows are the pairs' leaders, which no rule removes
        yield "motor vehicles", "", left

    # A cut-in changes the leader; a driver who takes over from the automation changes the kind of pair.
    labels = (codes(tracks[name]) for name in ("leader", "driver", "split", "style") if name in tracks)
    left = left.cut(starts_of(types, types[leader], *labels)).where(leader >= 0)
    if ready_made:
        yield _READY_MADE, "", left
    else:
        yield "one leader in the same lane", "", left
        unexplained = np.abs(np.diff(gap) - (leader_speed - speed)[1:] * DT)
        left = left.cut(np.flatnonzero(unexplained > _GAP_JUMP_M) + 1)
        yield "no jump in the gap", "", left
    if roads is not None:
        wanted = [roads] if isinstance(roads, str) else roads
        left = left.where(
            tracks["road"].isin(wanted).to_numpy() if "road" in tracks else np.zeros(len(gap), bool)
        )
        yield f"road is {' or '.join(wanted)}", "roads", left
    if not rules.allow_lane_changes:
        changing = tracks["changing_lane"].to_numpy()
        left = left.where(~changing & ~changing[leader])
        yield "no lane change", "allow_lane_changes", left
    if rules.min_gap_m > -inf:
        left = left.where(gap > rules.min_gap_m)
        yield f"gap over {rules.min_gap_m:g} m", "min_gap_m", left
    if rules.max_gap_m < inf:
        left = left.where(gap < rules.max_gap_m)
        yield f"gap under {rules.max_gap_m:g} m", "max_gap_m", left
    if rules.min_speed_kmh > 0:
        slowest = np.minimum(speed, leader_speed) if rules.speed_floor_for == "both" else speed
        left = left.where(slowest > rules.min_speed_kmh / 3.6)
        yield f"{rules.speed_floor_for} over {rules.min_speed_kmh:g} km/h", "min_speed_kmh", left
    if rules.max_turn_deg < inf:
        left = left.straight(tracks["heading"].to_numpy(), radians(rules.max_turn_deg))
        yield f"straight within {rules.max_turn_deg:g} degrees", "max_turn_deg", left
    left = left.only(left.steps >= least)
    yield f"at least {least * DT:g} s", "min_duration_s", left


def _event_table(
    tracks: pd.DataFrame, leader: np.ndarray, types: np.ndarray, found: Stretches
) -> pd.DataFrame:
    firsts, ahead = tracks.iloc[found.begin], leader[found.begin]
    ids = {"scene": firsts["scene"], "follower": firsts["vehicle"], "leader": tracks["vehicle"].iloc[ahead]}
    names = ["{}/{}-{}@{}".format(*parts) for parts in zip(*ids.values(), firsts["frame"], strict=True)]
    order = np.argsort(names)
    steps, rows = found.steps[order], found.only(order).rows()

    def each_step(values: Iterable[str]) -> pd.Categorical:
        return pd.Series(list(values), dtype="str").astype("category").array[order].repeat(steps)

    speed, type_names = tracks["speed"].to_numpy(), np.array(TYPES)
    columns = {
        "event": each_step(names),
        **{name: each_step(values) for name, values in ids.items()},
        "time": ranges(steps) / RATE,
        "gap": tracks["gap"].to_numpy()[rows],
        "speed": speed[rows],
        "leader_speed": tracks["leader_speed"].to_numpy()[rows],
        "leader_length": tracks["length"].to_numpy()[leader[rows]],
        "follower_type": each_step(type_names[types[found.begin]]),
        "leader_type": each_step(type_names[types[ahead]]),
        "driver": each_step(firsts.reindex(columns=["driver"])["driver"]),
        "origin": each_step(_origins(tracks, found.begin)),
        **{name: each_step(firsts[name]) for name in OPTIONAL_COLUMNS if name in tracks},
    }
    return pd.DataFrame(columns, copy=False)


def _origins(tracks: pd.DataFrame, rows: np.ndarray) -> list:
    """Which vehicle of which scene drives in these rows. The ids of ready-made pairs prove nothing."""
    if is_ready_made(tracks):
        return [None] * len(rows)
    scenes = starts_of(codes(tracks["scene"]))[:-1]
    hashes = hash_rounded([tracks["frame"].to_numpy(), tracks["speed"].to_numpy()], [1, 0.03])
    digests = np.add.reduceat(hashes, scenes)[np.searchsorted(scenes, rows, "right") - 1]
    return [
        f"{digest:016x}/{name}"
        for digest, name in zip(digests.tolist(), tracks["vehicle"].iloc[rows], strict=True)
    ]

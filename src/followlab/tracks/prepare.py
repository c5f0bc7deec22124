"""From one recording as it was read to tracks at 10 Hz with headings, speeds, leaders and gaps."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from followlab.core.columns import as_text, codes, constant, starts_of
from followlab.tracks import plausibility
from followlab.tracks.cleaning import clean, filled_labels, owner_keys, typed
from followlab.tracks.identity import name_drivers
from followlab.tracks.kinematics import borrow_headings, derivative, heading_and_speed, smooth
from followlab.tracks.leaders import find_leaders, measure_gaps
from followlab.tracks.pairs import clean_pairs, lay_out
from followlab.tracks.paths import trace_paths
from followlab.tracks.resampling import Resampled, resample, unwrap, wrap
from followlab.tracks.schema import STATES, USUAL_SIZE, Recording
from followlab.tracks.settings import TrackSettings

_FIRST = ["scene", "track", "frame", "x", "y", "length", "width", "kind", "automated"]
_TURN_SMOOTHING_S, _MOST_GAIN = 0.5, 0.25
_TO_CENTRE = {"front": -0.5, "centre": 0.0, "rear": 0.5}  # lengths along the heading


@dataclass
class RowCounts:
    """What became of a recording's rows. Every figure adds up over recordings."""

    rows_read: int
    dropped: Counter[str]
    counts: dict[str, int] = field(default_factory=dict)


def prepare_tracks(recording: Recording, settings: TrackSettings) -> tuple[pd.DataFrame, RowCounts]:
    """Clean, resample and smooth, then find leaders. The tracks are empty if no row is usable."""
    if recording.ready_made:
        rows, dropped = clean_pairs(recording.rows)
    else:
        rows, dropped = clean(typed(recording.rows), ["scene", "track"], ["x", "y"])
    rows_read = len(recording.rows) - recording.interpolated + sum(recording.dropped.values())
    row_counts = RowCounts(rows_read, Counter(recording.dropped) + dropped)
    if rows.empty:
        return pd.DataFrame(), row_counts
    if recording.ready_made:
        rows, vehicles = lay_out(rows)
        rows = clean(typed(rows), ["scene", "track"], [])[0]
        settings = settings.model_copy(update={"smoothing_s": 0, "use_leaders": True})

    resampled = resample(filled_labels(rows), settings.max_hole_s)
    tracks, starts = resampled.tracks, resampled.starts
    per_row = 2 if recording.ready_made else 1
    row_counts.dropped["track of a single step"] += resampled.rows_too_short // per_row
    if tracks.empty:
        return pd.DataFrame(), row_counts
    ids = as_text(tracks["vehicle"].map(vehicles)) if recording.ready_made else tracks["vehicle"]
    tracks["driver"] = name_drivers(tracks.assign(vehicle=ids), starts, recording)
    _describe_vehicles(tracks, starts, settings)
    before, after = _add_motion(resampled, recording.position, settings)
    _add_leaders(tracks, starts, settings, "speed" in rows)
    if recording.ready_made:
        tracks["vehicle"], tracks["ready_made"] = ids, True
        gap, speed, leader_speed = (tracks[name].to_numpy() for name in STATES)
        plausibility.check_gap_rates(gap, speed, leader_speed, starts)

    row_counts.counts = {
        "scenes": len(starts_of(codes(tracks["scene"]))) - 1,
        "tracks": len(starts) - 1,
        "splits at holes and jumps": resampled.splits,
        "steps at 10 Hz": len(tracks),
        "steps with a leader": int(tracks["leader"].notna().sum()),
        "implausible accelerations before smoothing": before,
        "implausible accelerations after smoothing": after,
    }
    return tracks[_FIRST + [name for name in tracks if name not in _FIRST]], row_counts


def _describe_vehicles(tracks: pd.DataFrame, starts: np.ndarray, settings: TrackSettings) -> None:
    """One kind and one size for each track, since a box that changes would shake the gaps."""
    steps = np.diff(starts)
    for name, default in (("kind", "car"), ("automated", "unknown")):
        if name not in tracks:
            tracks[name] = constant(default, len(tracks))
        elif tracks[name].hasnans:
            known = tracks[name].cat.set_categories(tracks[name].cat.categories.union([default]))
            tracks[name] = known.fillna(default)
    names = tracks["kind"].cat.categories
    kind = names[_commonest(codes(tracks["kind"]), starts)]
    tracks["kind"] = pd.Categorical(kind, names).repeat(steps)

    length, width = (
        _medians(tracks[name].to_numpy(), starts) if name in tracks else np.full(len(steps), np.nan)
        for name in ("length", "width")
    )
    if settings.check_units:
        plausibility.check_sizes(length, width, kind == "car")
    usual = np.array([USUAL_SIZE[name] for name in kind])
    tracks["length"] = np.repeat(np.where(np.isnan(length), usual[:, 0], length), steps)
    tracks["width"] = np.repeat(np.where(np.isnan(width), usual[:, 1], width), steps)


def _commonest(code: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Each track's commonest code."""
    votes = [np.add.reduceat(code == value, starts[:-1], dtype=np.int32) for value in range(code.max() + 1)]
    return np.argmax(votes, axis=0)


def _medians(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Each track's median positive value; NaN if it has none."""
    sizes = pd.Series(values).where((values > 0) & (values < np.inf))
    return sizes.groupby(np.repeat(np.arange(len(starts) - 1), np.diff(starts))).median().to_numpy()


def _add_motion(resampled: Resampled, position: str, settings: TrackSettings) -> tuple[int, int]:
    """Smooth, and set heading, speed and centre. Returns the implausible accelerations before and after."""
    tracks, starts = resampled.tracks, resampled.starts
    raw_x, raw_y = tracks["x"].to_numpy(), tracks["y"].to_numpy()
    # Interpolating a slow clock leaves corners, which need smoothing whatever the noise.
    sigmas = np.maximum(settings.smoothing_s, np.where(resampled.step_s > 0.15, resampled.step_s.round(1), 0))
    x, y = _smooth_each(raw_x, starts, sigmas), _smooth_each(raw_y, starts, sigmas)
    heading, speed = heading_and_speed(x, y, starts)
    if "heading" in tracks:
        given = wrap(tracks["heading"].to_numpy())
        alignment = np.cos(given - heading)
        plausibility.check_headings(alignment[(speed > 2) & np.isfinite(alignment)])
        speed *= np.where(np.isfinite(alignment), np.abs(alignment), 1)
        heading = np.where(np.isfinite(given), given, heading)
    borrow_headings(heading, x, y, starts_of(codes(tracks["scene"])))

    raw_speed = np.sqrt(derivative(raw_x, starts) ** 2 + derivative(raw_y, starts) ** 2)
    if "speed" in tracks:
        given = tracks["speed"].to_numpy()
        if settings.check_units:
            plausibility.check_given_speeds(given, speed)
        speed, raw_speed = (np.where(np.isfinite(given), given, derived) for derived in (speed, raw_speed))
    if settings.check_units:
        plausibility.check_speeds(speed, starts)
    if _TO_CENTRE[position]:
        shift = _TO_CENTRE[position] * tracks["length"].to_numpy()
        x, y = x + shift * np.cos(heading), y + shift * np.sin(heading)
    tracks["x"], tracks["y"], tracks["heading"], tracks["speed"] = x, y, heading, speed
    before, after = (plausibility.count_implausible(derivative(each, starts)) for each in (raw_speed, speed))
    return before, after


def _smooth_each(values: np.ndarray, starts: np.ndarray, sigmas: np.ndarray) -> np.ndarray:
    """Smooth each track with its own sigma."""
    usual, *others = np.unique(sigmas)
    smoothed = smooth(values, starts, usual)
    for sigma in others:
        smoothed = np.where(
            np.repeat(sigmas == sigma, np.diff(starts)), smooth(values, starts, sigma), smoothed
        )
    return smoothed


def _add_leaders(tracks: pd.DataFrame, starts: np.ndarray, settings: TrackSettings, own_speeds: bool) -> None:
    trusted = settings.use_leaders and "leader" in tracks
    own_gaps = trusted and "gap" in tracks
    # A source that names leaders and has no lanes, such as a platoon on a test track, has no lane changes.
    keeps_lane = trusted and "lane" not in tracks
    if not (own_gaps and own_speeds and keeps_lane):
        paths, lanes = trace_paths(tracks, starts, settings.use_lanes, settings.lane_width_m)
    leader = _named_leaders(tracks, starts) if trusted else find_leaders(tracks, paths, lanes, settings)
    if not (own_gaps and own_speeds):
        gap, offset = measure_gaps(paths, leader)
    if own_gaps:
        gap = tracks["gap"].to_numpy()
    led = (leader >= 0) & (np.isfinite(gap) if trusted else gap <= settings.leader_range_m)

    leader_speed = tracks["speed"].to_numpy()[leader]
    if not own_speeds and not lanes.flat:
        # On a bend, a leader on the inside line gains ground on the follower's path faster than it drives.
        turning = smooth(derivative(unwrap(tracks["heading"].to_numpy()), starts), starts, _TURN_SMOOTHING_S)
        most = _MOST_GAIN * leader_speed
        leader_speed += np.clip(offset * turning[leader], -most, most)
    tracks["leader"] = tracks["track"].array.take(np.where(led, leader, -1), allow_fill=True)
    tracks["gap"], tracks["leader_speed"] = np.where(led, gap, np.nan), np.where(led, leader_speed, np.nan)
    tracks["changing_lane"] = False if keeps_lane else lanes.changing


def _named_leaders(tracks: pd.DataFrame, starts: np.ndarray) -> np.ndarray:
    """The row of the vehicle that the source names as leader; -1 if it is not there at that frame."""
    ids = tracks["vehicle"].cat.categories
    named = tracks[["scene", "leader"]].assign(leader=tracks["leader"].cat.set_categories(ids))
    wanted, own = owner_keys(named, ["scene", "leader"]), owner_keys(tracks, ["scene", "vehicle"])
    frame = tracks["frame"].to_numpy() - tracks.groupby("scene")["frame"].transform("min").to_numpy()
    span, first = frame.max() + 1, starts[:-1]
    piece = np.searchsorted(own[first] * span + frame[first], wanted * span + frame, side="right") - 1
    row = first[piece] + frame - frame[first[piece]]
    found = (codes(named["leader"]) >= 0) & (piece >= 0) & (own[first[piece]] == wanted) & (wanted != own)
    return np.where(found & (row < starts[1:][piece]), row, -1)

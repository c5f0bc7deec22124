"""From raw files to tracks, with an account of every row."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from followlab.core.columns import join_tables
from followlab.core.errors import InputError
from followlab.core.imports import resolve
from followlab.sources.reader import Unit, find_units
from followlab.sources.settings import SourceSettings
from followlab.tracks.prepare import Account, prepare_tracks
from followlab.tracks.schema import check_tracks
from followlab.tracks.settings import TrackSettings

_READ, _KEPT, _DROPPED, _STEPS = "rows read", "rows kept", "rows dropped: ", "steps at 10 Hz"


def read_tracks(
    raw: Path | str, source: SourceSettings, settings: TrackSettings | None = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """All tracks under `raw` in one table, and their quality table. For data that fits in memory."""
    units = find_units(Path(raw), resolve(source.reader))
    parts = [part for unit in units for part in read_unit(unit, source, settings or TrackSettings())]
    quality = quality_table(Path(raw), source, [part["counts"] for part in parts])
    with_tracks = [part for part in parts if "tracks" in part]
    refuse_shared_scenes(pd.concat(part["scenes"] for part in with_tracks))
    return join_tables([part["tracks"] for part in with_tracks]), quality


def read_unit(
    unit: Unit, source: SourceSettings, settings: TrackSettings
) -> Iterator[dict[str, pd.DataFrame]]:
    """For each recording of a unit: its `counts` and, if any row is usable, its `tracks` and `scenes`."""
    for recording in resolve(source.reader).read(unit, source):
        try:
            tracks, account = prepare_tracks(recording, settings)
        except InputError as error:
            part = "" if recording.name == unit.name else f" ({recording.name})"
            raise InputError(f"{unit.path}{part}: {error}") from None
        tables = {"counts": _counts(account)}
        if len(tracks):
            scenes = pd.DataFrame(
                {"scene": tracks["scene"].unique().astype(str), "recording": recording.name}
            )
            tables |= {"tracks": check_tracks(tracks), "scenes": scenes}
        yield tables


def _counts(account: Account) -> pd.DataFrame:
    counts = {
        _READ: account.rows_read,
        **{_DROPPED + reason: rows for reason, rows in account.dropped.items() if rows},
        _KEPT: account.rows_read - account.dropped.total(),
        **account.counts,
    }
    return pd.DataFrame({"measure": list(counts), "value": list(counts.values())})


def quality_table(raw: Path, source: SourceSettings, counts: list[pd.DataFrame]) -> pd.DataFrame:
    """The recordings' counts, summed; an error if they leave no track."""
    total = pd.concat(counts).groupby("measure", sort=False)["value"].sum() if counts else pd.Series()
    dropped = sorted(name for name in total.index if name.startswith(_DROPPED))
    if not total.get(_STEPS, 0):
        why = "".join(f" {total[name]:,} {name}." for name in dropped)
        raise InputError(f"{raw} holds no usable track in the {source.format} format.{why}")
    total = total[[_READ, *dropped, *total.index.drop([_READ, *dropped])]]
    whole = [
        total[_READ]
        if name.startswith("rows")
        else total[_STEPS]
        if name.startswith(("steps", "impl"))
        else None
        for name in total.index
    ]
    percent = (100 * total / pd.Series(whole, total.index, float)).round(2)
    return pd.DataFrame({"data": source.label, "value": total, "percent": percent}).reset_index()[
        ["data", "measure", "value", "percent"]
    ]


def refuse_shared_scenes(scenes: pd.DataFrame) -> None:
    """A scene that is in two recordings would count its drivers twice, perhaps in training and in test."""
    shared = scenes[scenes["scene"].duplicated(keep=False)]
    if len(shared):
        scene = shared["scene"].iloc[0]
        first, second = shared.loc[shared["scene"] == scene, "recording"].iloc[:2]
        raise InputError(f"Scene {scene} is in both {first} and {second}. Keep one copy of it under raw=.")

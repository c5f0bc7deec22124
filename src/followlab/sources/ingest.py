"""From raw files to tracks, with what became of every file and every row."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from followlab.core.columns import as_text, join_tables
from followlab.core.errors import InputError
from followlab.core.imports import resolve
from followlab.core.listing import list_files
from followlab.core.paths import local_copies, locate
from followlab.sources.files.copies import find_repeats, scene_digests
from followlab.sources.files.others import PASSED_OVER, Fate, judge_others
from followlab.sources.files.outcomes import count_table, file_table, quality_table, tell_of_unread
from followlab.sources.reader import InputFile, Reader, find_input_files
from followlab.sources.settings import SourceSettings
from followlab.tracks.prepare import RowCounts, prepare_tracks
from followlab.tracks.schema import Recording, check_tracks
from followlab.tracks.settings import TrackSettings

REPEATED_SCENE = "repeat of another scene"


@dataclass(frozen=True)
class Job:
    """A file to read, less the scenes that repeat others: each as its recording's number and its name."""

    file: InputFile
    repeats: frozenset[tuple[int, str]] = frozenset()


# What `read_input_file` yields for each recording, under a key that is the same whenever that one is read.
Parts = dict[str, dict[str, Any]]


def read_tracks(
    raw: Path | str, source: SourceSettings, settings: TrackSettings | None = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """All tracks under `raw` in one table, and their quality table. For data that fits in memory."""

    def read_jobs(jobs: dict[str, Job]) -> Parts:
        return {
            f"{name}#{number}": part
            for name, job in jobs.items()
            for number, part in enumerate(read_input_file(job, source, settings or TrackSettings()))
        }

    tracks, quality, _ = read_raw(
        locate(raw) if isinstance(raw, str) and "://" in raw else Path(raw), source, read_jobs
    )
    return join_tables(list(tracks.values())), quality


def read_raw(
    raw: Path, source: SourceSettings, read_jobs: Callable[[dict[str, Job]], Parts]
) -> tuple[dict[str, Any], pd.DataFrame, pd.DataFrame]:
    """Each recording's tracks, in the form that `read_jobs` gives them; the quality table; and the files."""
    reader, listing = _reader(source), list_files(raw)
    inputs = {file.name: file for file in find_input_files(raw, reader, listing)}
    used = {path.absolute() for file in inputs.values() for path in (file.path, *file.companions)}
    others = judge_others({name: path.absolute() for name, path in listing.files.items()}, used, reader)
    others |= {f"{name}/": Fate(PASSED_OVER, why, remark=True) for name, why in listing.links.items()}

    parts = read_jobs({name: Job(file) for name, file in inputs.items()})
    repeats = find_repeats(_stacked(parts, "scenes", ["file", "recording", "number", "scene", "digest"]))
    # Read again without them, so that every count is that of the scenes which stay.
    again = {
        name: Job(inputs[name], frozenset(zip(own["number"].tolist(), own["scene"], strict=True)))
        for name, own in repeats.groupby("file")
    }
    parts |= read_jobs(again) if again else {}

    counts = _stacked(parts, "counts", ["file", "measure", "value"])
    files = file_table(raw, list(inputs.values()), others, counts, repeats)
    quality = quality_table(raw, source, counts, files)
    tell_of_unread(files)
    tracks = {key: part["tracks"] for key, part in parts.items() if "tracks" in part}
    return tracks, quality, files.drop(columns="remark")


def read_input_file(
    job: Job, source: SourceSettings, settings: TrackSettings
) -> Iterator[dict[str, pd.DataFrame]]:
    """For each recording of a file: its `counts` and, if any row is usable, its `tracks` and `scenes`."""
    file = job.file
    for number, recording in enumerate(_recordings(file, source)):
        try:
            tracks, counts = _prepare(recording, {s for n, s in job.repeats if n == number}, settings)
        except InputError as error:
            part = "" if recording.name == file.name else f" ({recording.name})"
            raise InputError(f"{file.path}{part}: {error}") from None
        tables = {"counts": count_table(counts).assign(file=file.name)}
        if len(tracks):
            scenes = scene_digests(tracks).assign(file=file.name, recording=recording.name, number=number)
            tables |= {"tracks": check_tracks(tracks), "scenes": scenes}
        yield tables


def _recordings(file: InputFile, source: SourceSettings) -> Iterator[Recording]:
    """Readers take local files, so a worker downloads each of a bucket's as it comes to it."""
    with local_copies([file.path, *file.companions]) as (path, *companions):
        yield from _reader(source).read(replace(file, path=path, companions=tuple(companions)), source)


def _prepare(
    recording: Recording, repeats: set[str], settings: TrackSettings
) -> tuple[pd.DataFrame, RowCounts]:
    if repeats:
        repeated = as_text(recording.rows["scene"]).isin(repeats)
        dropped = Counter({**recording.dropped, REPEATED_SCENE: int(repeated.sum())})
        if repeated.all():
            dropped[REPEATED_SCENE] -= recording.interpolated
            return pd.DataFrame(), RowCounts(dropped.total(), dropped)
        recording = replace(recording, rows=recording.rows[~repeated].reset_index(drop=True), dropped=dropped)
    return prepare_tracks(recording, settings)


def _stacked(parts: Parts, table: str, columns: list[str]) -> pd.DataFrame:
    tables = [part[table] for part in parts.values() if table in part]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=columns)


def _reader(source: SourceSettings) -> Reader:
    try:
        reader = resolve(source.reader)
    except ModuleNotFoundError as error:
        raise InputError(f"source.reader={source.reader} cannot be imported: {error}.") from error
    if not isinstance(reader, Reader):
        raise InputError(f"source.reader={source.reader} is no followlab.sources.reader.Reader.")
    return reader

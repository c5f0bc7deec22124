"""From raw files to tracks and events, as each source's own parameters have it."""

from pathlib import Path

import pandas as pd
import yaml

from followlab.core.imports import resolve
from followlab.events.extraction import extract_events
from followlab.events.settings import ExtractionSettings
from followlab.pipelines.ingestion.nodes import ingest
from followlab.sources.ingest import read_tracks
from followlab.sources.reader import find_input_files
from followlab.sources.settings import SourceSettings
from followlab.tracks.settings import TrackSettings


def parameters(env, table=None):
    found = yaml.safe_load((Path(__file__).parents[2] / "conf" / env / "parameters.yml").read_text("utf-8"))
    if table is not None:
        found["source"]["table"] = table
    return found


def recordings(env, raw, table=None):
    source = SourceSettings(**parameters(env, table)["source"])
    reader = resolve(source.reader)
    return [recording for file in find_input_files(raw, reader) for recording in reader.read(file, source)]


def rows(env, raw, table=None):
    return pd.concat([recording.rows for recording in recordings(env, raw, table)], ignore_index=True)


def tracks(env, raw, table=None):
    found = parameters(env, table)
    return read_tracks(raw, SourceSettings(**found["source"]), TrackSettings(**found.get("tracks", {})))[0]


def events(env, raw, table=None, **changes):
    rules = ExtractionSettings(**parameters(env, table).get("extraction", {}) | changes)
    return extract_events(tracks(env, raw, table), rules)[0]


def ingested(env, raw, table=None):
    """The stage's tracks in one table, its counts by measure, and its files by name."""
    found = parameters(env, table)
    source = SourceSettings(**found["source"])
    parts, quality, files = ingest(raw, source, source.label, TrackSettings(**found.get("tracks", {})))
    return parts.concat(), quality.set_index("measure")["value"], files.set_index("file")

"""Raw files to partitioned tracks."""

from functools import partial
from pathlib import Path

import pandas as pd

from followlab.sources.ingest import Job, Parts, read_input_file, read_raw
from followlab.sources.settings import SourceSettings
from followlab.tracks.settings import TrackSettings
from followlab.workflow.cache.tasks import map_partitions
from followlab.workflow.datasets.partitions import Partitions

LITTLE_BYTES = 5_000_000  # read before workers would have started


def ingest(
    raw: Path, source: SourceSettings, label: str, settings: TrackSettings
) -> tuple[Partitions, pd.DataFrame, pd.DataFrame]:
    """Read the files in parallel, and say what became of them and their rows."""
    tracks, quality, files = read_raw(raw, source, partial(_read_jobs, source=source, settings=settings))
    return Partitions(tracks), quality.assign(data=label), files


def _read_jobs(jobs: dict[str, Job], source: SourceSettings, settings: TrackSettings) -> Parts:
    """The tracks stay on disk."""
    size = sum(path.stat().st_size for job in jobs.values() for path in (job.file.path, *job.file.companions))
    read = partial(read_input_file, source=source, settings=settings)
    parts: Parts = {}
    for table, partitions in map_partitions(read, jobs, "Reading files", little=size < LITTLE_BYTES).items():
        for key, partition in partitions.items():
            parts.setdefault(key, {})[table] = partition if table == "tracks" else partition.load()
    return parts

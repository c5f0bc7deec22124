"""Raw files to partitioned tracks."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

    from followlab.sources.settings import SourceSettings
    from followlab.storage.partitions import Partitions
    from followlab.tracks.settings import TrackSettings

LITTLE_BYTES = 5_000_000  # read before workers would have started


def ingest(raw: Path, source: SourceSettings, settings: TrackSettings) -> tuple[Partitions, pd.DataFrame]:
    """Read the files in parallel, and account for their rows."""
    from followlab.core.imports import resolve
    from followlab.sources.ingest import quality_table, read_unit, refuse_shared_scenes
    from followlab.sources.reader import find_units
    from followlab.storage.partitions import map_partitions

    units = {unit.name: unit for unit in find_units(raw, resolve(source.reader))}
    size = sum(path.stat().st_size for unit in units.values() for path in (unit.path, *unit.companions))
    read = partial(read_unit, source=source, settings=settings)
    parts = map_partitions(read, units, "Reading files", little=size < LITTLE_BYTES)
    quality = quality_table(raw, source, [parts["counts"].concat()] if parts else [])
    refuse_shared_scenes(parts["scenes"].concat())
    return parts["tracks"], quality

"""From a file, a folder or a DataFrame to events with splits and styles, as the pipeline makes them."""

import logging
import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import yaml
from pydantic import Field

from followlab.core.errors import InputError, nearest
from followlab.core.mistakes import validated
from followlab.core.settings import Settings
from followlab.core.template import TEMPLATE
from followlab.events.extraction import extract_events
from followlab.events.index import index_events, steps_of
from followlab.events.roster import prepare_events
from followlab.events.settings import ExtractionSettings
from followlab.events.style_settings import StyleSettings
from followlab.events.styling import fit_styling
from followlab.sources.ingest import read_tracks
from followlab.sources.registry import READERS
from followlab.sources.settings import SourceSettings
from followlab.sources.tabular.settings import TableSettings
from followlab.tracks.settings import TrackSettings

Block = dict[str, Any] | None


class _Parameters(Settings):
    """Those of a run that decide its events."""

    source: SourceSettings = SourceSettings()
    tracks: TrackSettings = TrackSettings()
    extraction: ExtractionSettings = ExtractionSettings()
    styles: StyleSettings = StyleSettings()
    pairs: str = "human"
    split_seed: int = Field(0, ge=0, lt=2**31)


def read_events(
    data: str | Path | pd.DataFrame | None = None,
    source: str | None = None,
    *,
    pairs: str | None = None,
    split_seed: int = 0,
    tracks: Block = None,
    extraction: Block = None,
    styles: Block = None,
    **description: Any,
) -> pd.DataFrame:
    """Car-following events with their splits and styles, as `kedro run --pipeline=clustering` gives them.

    All tracks are held in memory. No project folder is read, and nothing is stored.

    Args:
        data: A file, a folder or a DataFrame; nothing for the simulated demo. A DataFrame with no description
            is a table of events: `event, time, gap, speed, leader_speed` in metres and seconds.
        source: The format, by the name that `--env` takes. Its packaged parameters are the defaults.
        pairs: Who follows whom, such as `human_behind_av`. By default the source's choice, or `human`.
        split_seed: Deals the drivers to the splits `train`, `validation` and `test`.
        tracks: Changes to the `tracks` block of parameters, such as `{"smoothing_s": 0}`.
        extraction: Changes to the `extraction` block, such as `{"min_duration_s": 10}`.
        styles: Changes to the `styles` block.
        **description: Of your own table of tracks or pairs, the keys of `source.table`: `layout`, `columns`,
            `length_unit` and so on.

    Returns:
        A row for each 0.1 s of each event, with its `driver`, `split` and `style`.
    """
    if not isinstance(data, str | os.PathLike | pd.DataFrame | None):
        raise InputError(f"read_events reads a path or a DataFrame, not a {type(data).__name__}.")
    if isinstance(data, str) and "://" in data:
        raise InputError(
            f"{data} is a URL, and read_events reads local files. A project's `raw=` takes URLs."
        )
    given = {
        "pairs": pairs,
        "split_seed": split_seed,
        "tracks": tracks,
        "extraction": extraction,
        "styles": styles,
    }
    given = {name: value for name, value in given.items() if value is not None}
    if isinstance(data, pd.DataFrame) and not source and not description:
        parameters = validated(_Parameters, given)
        if extraction or parameters.tracks.model_fields_set - {"check_units"}:
            raise InputError(
                "`tracks` and `extraction` do not act on a table of events. To apply them, describe it as a "
                "table of pairs: layout='pairs', columns=..., spacing='net', length_unit='m'."
            )
        events = prepare_events(data, parameters.tracks.check_units)
    else:
        parameters = validated(_Parameters, _over(_defaults(source, description), given))
        events, _ = extract_events(_tracks(data, parameters), parameters.extraction)

    roster = index_events(events, parameters.pairs, parameters.split_seed)
    styling = fit_styling(roster, parameters.styles, parameters.split_seed)
    if styling.verdict:
        logging.getLogger(__name__).warning(styling.verdict)
    return steps_of(events, roster, styling.label(roster))


def _defaults(source: str | None, description: dict[str, Any]) -> dict[str, Any]:
    if unknown := description.keys() - TableSettings.model_fields.keys():
        known = [*TableSettings.model_fields, *_Parameters.model_fields]
        raise InputError(f"read_events takes no '{min(unknown)}'. {nearest(min(unknown), known)}")
    if description and source not in (None, "table"):
        raise InputError(f"source={source} knows its own columns, so it takes no `{min(description)}`.")
    if not description and source in (None, "table"):
        raise InputError(
            f"Name the format with `source=` ({', '.join(name for name in READERS if name != 'table')}), or "
            "describe your table with `layout=`, `columns=` and `length_unit=`; see docs/data.md."
        )
    source = source or "table"
    if source not in READERS:
        raise InputError(f"There is no source '{source}'. {nearest(source, READERS)}")
    file = TEMPLATE / "conf" / source / "parameters.yml"  # a source needs none
    conf: dict = yaml.safe_load(file.read_bytes()) if file.exists() else {"source": {"format": source}}
    if description:  # in place of the packaged example
        conf["source"]["table"] = description
    return {name: value for name, value in conf.items() if name in _Parameters.model_fields}


def _over(defaults: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """Single keys of a block are replaced, as by `--params`."""
    return defaults | {
        name: defaults.get(name, {}) | value if isinstance(value, dict) else value
        for name, value in given.items()
    }


def _tracks(data: str | Path | pd.DataFrame | None, parameters: _Parameters) -> pd.DataFrame:
    source, settings = parameters.source, parameters.tracks
    if data is None and source.format != "demo":
        raise InputError("Name the file or folder to read. Only the demo comes with followlab.")
    if not isinstance(data, pd.DataFrame):
        raw = TEMPLATE / "data/01_raw/demo" if data is None else Path(data).expanduser()
        return read_tracks(raw, source, settings)[0]
    if not source.table:
        raise InputError(f"source={source.format} reads files. Give their path, or describe the DataFrame.")
    # Through a file, so that one reader converts and checks the cells of every table.
    with TemporaryDirectory() as folder:
        path = Path(folder, "table.parquet")
        _as_saved(data).to_parquet(path, index=False)
        try:
            return read_tracks(path, source, settings)[0]
        except InputError as error:
            raise type(error)(str(error).replace(str(path), "The DataFrame")) from None


def _as_saved(table: pd.DataFrame) -> pd.DataFrame:
    """As Parquet can hold it: a named index as columns, and text for names and for mixed cells."""
    table = table.reset_index([name for name in table.index.names if name is not None and name not in table])
    table = table.rename(columns=str)
    if table.columns.has_duplicates:
        raise InputError(f"Two columns are named {table.columns[table.columns.duplicated()][0]}. Rename one.")
    return table.astype({name: "str" for name, kind in table.dtypes.items() if kind == np.dtype(object)})

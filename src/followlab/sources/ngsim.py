"""NGSIM: the freeway and arterial text files, and the portal's CSV of every site and period."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa

from followlab.core.columns import constant
from followlab.core.errors import InputError
from followlab.core.units import FOOT, RATE
from followlab.sources.ngsim_clock import (
    MS_PER_FRAME,
    clock_in_ms,
    counts_per_vehicle,
    find_periods,
    nearest_period,
)
from followlab.sources.reader import InputFile, Reader
from followlab.sources.settings import SourceSettings
from followlab.sources.tabular.cells import keywords, labels, numbers, whole_numbers
from followlab.sources.tabular.table_file import Columns, TableFile, open_table, titles
from followlab.tracks.schema import Recording

SHORTEST_CARS_FT = 7.0

_FIRST = (
    "Vehicle_ID Frame_ID Total_Frames Global_Time Local_X Local_Y Global_X Global_Y "
    "v_Length v_Width v_Class v_Vel v_Acc Lane_ID"
)
_LAST = "Preceding Following Space_Headway Time_Headway"
FREEWAY_NAMES = f"{_FIRST} {_LAST}".split()
ARTERIAL_NAMES = f"{_FIRST} O_Zone D_Zone Int_ID Section_ID Direction Movement {_LAST}".split()
HEADERLESS = {len(names): names for names in (FREEWAY_NAMES, ARTERIAL_NAMES)}

COLUMNS: Columns = {
    "track": ("Vehicle_ID", whole_numbers),
    "frame": ("Frame_ID", whole_numbers),
    "clock": ("Global_Time", numbers),
    "along": ("Local_Y", numbers),
    "across": ("Local_X", numbers),
    "length": ("v_Length", numbers),
    "width": ("v_Width", numbers),
    "kind": ("v_Class", keywords({"1": "motorcycle", "2": "car", "3": "truck"})),
    "lane": ("Lane_ID", labels),
}
OPTIONAL: Columns = {"site": ("Location", labels), "direction": ("Direction", labels)}
NO_LANE = ["0", "9999"]  # inside intersections
ARTERIAL_SITES = ("lankershim", "peachtree")


def read(file: InputFile, source: SourceSettings) -> Iterator[Recording]:
    """One scene per site and period, because ids and frame numbers start again in each."""
    table = open_table(file.path, titles(COLUMNS), HEADERLESS)
    if table is None:
        return
    sites = _read_sites(table)
    for site in sorted(sites):
        batches = sites.pop(site)
        for period, rows in _periods(pa.Table.from_batches(batches), table):
            name = "/".join(part for part in (file.name, site, period) if part)
            _check_feet(rows, table)
            yield _recording(name, site, rows)


def _read_sites(table: TableFile) -> dict[str, list[pa.RecordBatch]]:
    sites = defaultdict(list)
    for batch in table.batches({**COLUMNS, **OPTIONAL}):
        if "site" not in batch.schema.names:
            sites[""].append(batch)
            continue
        column = batch["site"]
        names = [re.sub(r"\W+", "-", name.casefold()).strip("-") for name in column.dictionary.to_pylist()]
        codes = column.indices.fill_null(len(names)).to_numpy()
        batch = batch.drop_columns("site")
        for code, name in enumerate([*names, ""]):
            if (here := codes == code).any():
                sites[name].append(batch if here.all() else batch.filter(here))
    return sites


def _periods(site: pa.Table, table: TableFile) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each period's rows with their `time`. It is named after the clock at its frame 0, in milliseconds."""
    track, frame = site["track"].to_numpy(), site["frame"].to_numpy()
    clock = clock_in_ms(track, frame, site["clock"].to_numpy())
    site = site.drop_columns("clock")
    periods = [] if clock is None else find_periods(frame, clock)
    owner = np.zeros(0) if clock is None else nearest_period(periods, frame, clock)
    if clock is None or not periods or (len(periods) > 1 and counts_per_vehicle(track, frame, owner)):
        rows = site.to_pandas(split_blocks=True)
        _check_one_period(rows, table)
        yield "", rows.assign(time=frame / RATE if clock is None else (clock - np.nanmin(clock)) / 1000)
        return
    timed = np.isfinite(clock + frame)
    for number in np.flatnonzero(np.bincount(owner)):
        period, here = periods[number], owner == number
        rows = (site if here.all() else site.filter(here)).to_pandas(split_blocks=True)
        as_published = period.frame_ms == MS_PER_FRAME
        time = frame[here] / RATE if as_published else (clock[here] - period.start_ms) / 1000
        yield f"{round(period.start_ms, -2):.0f}", rows.assign(time=np.where(timed[here], time, np.nan))


def _check_one_period(rows: pd.DataFrame, table: TableFile) -> None:
    """Spreadsheets round Global_Time to 1.11885E+12, which does no harm if the file is one period."""
    places = rows[["track", "frame", "along"]].dropna().drop_duplicates()
    if len(clashes := places[places.duplicated(["track", "frame"])]):
        track, frame, _ = clashes.iloc[0]
        raise InputError(
            f"{table.path}: vehicle {track:.0f} is in two places at frame {frame:.0f}, so the file holds "
            "several periods, but Global_Time does not rise evenly with Frame_ID and cannot tell them "
            "apart. A spreadsheet may have rounded it; use the file as it was downloaded."
        )


def _check_feet(rows: pd.DataFrame, table: TableFile) -> None:
    length = rows["length"][rows["kind"] == "car"].median()
    if 0 < length < SHORTEST_CARS_FT:
        raise InputError(
            f"{table.path}: the median car has a v_Length of {length:.1f}, but NGSIM is in feet. "
            "Read a copy that was converted to metres with the `table` source; see docs/data.md."
        )


def _recording(name: str, site: str, rows: pd.DataFrame) -> Recording:
    has_directions = "direction" in rows and rows["direction"].notna().any()
    arterial = site in ARTERIAL_SITES or (has_directions and site not in ("us-101", "i-80"))
    tracks = rows[["track", "time", "kind"]].assign(
        lane=rows["lane"].cat.remove_categories(rows["lane"].cat.categories.intersection(NO_LANE)),
        scene=constant(name, len(rows)),
        x=rows["along"] * FOOT,
        y=rows["across"] * -FOOT,  # Local_X grows to the right
        length=rows["length"] * FOOT,
        width=rows["width"] * FOOT,
        automated=constant("no", len(rows)),
        road=constant("surface_street" if arterial else "freeway", len(rows)),
    )
    return Recording(name, tracks, position="front", own_ids=True)


READER = Reader(
    patterns=("*.csv", "*.tsv", "*.txt", "*.parquet"),
    read=read,
    how_to_get="Download NGSIM from data.transportation.gov and pass raw=<file>; see docs/data.md.",
)

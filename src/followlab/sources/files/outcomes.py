"""The tables that say what became of every row, and of every file."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from followlab.core.errors import InputError
from followlab.core.listing import raw_folder
from followlab.core.paths import relative
from followlab.core.wording import listed
from followlab.sources.files.kinds import named_like_a_note, surely_a_note
from followlab.sources.files.others import PASSED_OVER, READ, REPEAT, Fate
from followlab.sources.reader import InputFile
from followlab.sources.settings import SourceSettings
from followlab.tracks.prepare import RowCounts

NAMED_FILES = 5  # in a run's output
_READ, _KEPT, _DROPPED, _STEPS = "rows read", "rows kept", "rows dropped: ", "steps at 10 Hz"
_FILES = {READ: "files read", REPEAT: "files that repeat others", PASSED_OVER: "files passed over"}


def count_table(counts: RowCounts) -> pd.DataFrame:
    values = {
        _READ: counts.rows_read,
        **{_DROPPED + reason: rows for reason, rows in counts.dropped.items() if rows},
        _KEPT: counts.rows_read - counts.dropped.total(),
        **counts.counts,
    }
    return pd.DataFrame({"measure": list(values), "value": list(values.values())})


def file_table(
    raw: Path,
    inputs: Sequence[InputFile],
    others: Mapping[str, Fate],
    counts: pd.DataFrame,
    repeats: pd.DataFrame,
) -> pd.DataFrame:
    """A row for each file: its `outcome` and `why`, the `rows` that it held, and the `rows_kept`.

    `remark` says whether a run names the file.
    """
    folder = raw_folder(raw)
    names = {file.name: relative(file.path, folder) for file in inputs}
    totals = counts.groupby(["file", "measure"])["value"].sum().to_dict()
    repeated = dict(list(repeats.groupby("file")))
    read = {}
    beside: dict[str, Fate] = {}
    for file in inputs:
        if (file.name, _READ) not in totals:
            continue
        rows, kept = totals[file.name, _READ], totals[file.name, _KEPT]
        fate = Fate(READ, "") if kept else Fate(READ, "no row is usable", remark=True)
        if (own := repeated.get(file.name)) is not None:
            originals = listed(list(dict.fromkeys(names[name] for name in own["original"])))
            some = f"{len(own):,} of its scenes left out, as repeats of scenes in {originals}"
            fate = Fate(READ, some, True) if kept else Fate(REPEAT, f"the same scenes as {originals}", True)
        read[names[file.name]] = (*fate, rows, kept)
        for path in file.companions:
            beside.setdefault(relative(path, folder), Fate(READ, f"goes with {names[file.name]}"))
    fates = {name: _without_recording(name) for name in names.values()} | beside | dict(others)
    table = {name: (*fate, 0, 0) for name, fate in fates.items()} | read
    return pd.DataFrame(
        # A name from another system's archive may not be text at all.
        [(name.encode(errors="backslashreplace").decode(), *table[name]) for name in sorted(table)],
        columns=["file", "outcome", "why", "remark", "rows", "rows_kept"],
    )


def _without_recording(name: str) -> Fate:
    """A reader found none in it. Only of a table such as `run2_with_notes.csv` is that a guess."""
    return Fate(PASSED_OVER, "holds no recording", remark=named_like_a_note(name) and not surely_a_note(name))


def tell_of_unread(files: pd.DataFrame) -> None:
    """Name the first few files that were left out, wholly or in part, and that may hold recordings."""
    titles = {PASSED_OVER: "Passed over", REPEAT: "Left out as repeats", READ: "Not all used"}
    for outcome, own in files[files["remark"]].groupby("outcome"):
        told = listed((own["file"] + " (" + own["why"] + ")").tolist(), NAMED_FILES)
        rest = "; files.csv lists all" if len(own) > NAMED_FILES else ""
        logging.getLogger(__name__).warning("%s: %s%s.", titles[outcome], told, rest)


def quality_table(
    raw: Path, source: SourceSettings, counts: pd.DataFrame, files: pd.DataFrame
) -> pd.DataFrame:
    """The recordings' counts, summed, and those of the files; an error if they leave no track."""
    total = counts.groupby("measure", sort=False)["value"].sum()
    dropped = sorted(name for name in total.index if name.startswith(_DROPPED))
    if not total.get(_STEPS, 0):
        why = "".join(f" {total[name]:,} {name}." for name in dropped)
        if unread := files.loc[files["outcome"] == PASSED_OVER, "file"].tolist():
            why += f" No recording is in {listed(unread)}."
        raise InputError(f"{raw} holds no usable track in the {source.format} format.{why}")
    total = total[[_READ, *dropped, *total.index.drop([_READ, *dropped])]]
    for outcome, measure in _FILES.items():
        if count := (files["outcome"] == outcome).sum():
            total[measure] = count
    wholes = {"rows": total[_READ], "steps": total[_STEPS], "implausible": total[_STEPS], "files": len(files)}
    whole = pd.Series([wholes.get(name.partition(" ")[0]) for name in total.index], total.index, float)
    table = pd.DataFrame({"data": source.label, "value": total, "percent": (100 * total / whole).round(2)})
    return table.reset_index()[["data", "measure", "value", "percent"]]

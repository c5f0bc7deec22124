"""Whether two runs gave the same results. Only wall-clock time may differ."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from followlab.core.outputs import is_version
from followlab.workflow.datasets.contents import contents
from followlab.workflow.runs.records import RunRecord

CLOCK = "training_s"
TABLES = (".csv", ".parquet")

SAME = "identical"
SAME_BUT_CLOCK = f"identical but for {CLOCK}"
SHOWS_CLOCK = f"not compared: drawn from results that hold {CLOCK}"
OUTSIDE = "not compared: making them again would overwrite files of yours"
MATCHES = (SAME, SAME_BUT_CLOCK, SHOWS_CLOCK, OUTSIDE)


def match_results(old: RunRecord, old_out: Path, new: RunRecord, new_out: Path) -> dict[str, str]:
    """For each output of `old`: one of MATCHES, or how it differs."""
    verdicts: dict[str, str] = {}
    for node in old.nodes.values():  # in the order in which they ended, so inputs come first
        from_clock = any(verdicts.get(name) in (SAME_BUT_CLOCK, SHOWS_CLOCK) for name in node.inputs)
        for name in filter(old.datasets.__contains__, node.outputs):
            before, after = old.datasets[name], new.datasets.get(name)
            if after is None:
                verdicts[name] = "no longer made"
            elif before["digest"] == after["digest"]:
                verdicts[name] = SAME
            else:
                folders = (
                    old_out / before["path"] / before["version"],
                    new_out / after["path"] / after["version"],
                )
                verdicts[name] = _match_folders(*folders, from_clock)
    return verdicts


def _match_folders(old: Path, new: Path, from_clock: bool) -> str:
    if not is_version(old):
        return "has another digest, and the old version was pruned, so it cannot be compared further"
    old_files, new_files = contents(old), contents(new)
    if old_files.keys() != new_files.keys():
        return f"has other files: {', '.join(sorted(old_files.keys() ^ new_files.keys()))}"
    verdict = SAME_BUT_CLOCK
    for name, file in old_files.items():
        if difference := _difference(file, new_files[name]):
            if file.suffix in TABLES or not from_clock:
                return f"{name} {difference}"
            verdict = SHOWS_CLOCK
    return verdict


def _difference(old: Path, new: Path) -> str:
    if old.read_bytes() == new.read_bytes():
        return ""
    if old.suffix in TABLES:
        return _table_difference(_read_table(old), _read_table(new))
    if old.suffix == ".json" and _read_json(old) == _read_json(new):
        return ""
    return "differs"


def _read_table(path: Path) -> pd.DataFrame:
    with path.open("rb") as file:
        table = pd.read_csv(file) if path.suffix == ".csv" else pd.read_parquet(file)
    return table.drop(columns=CLOCK, errors="ignore")


def _read_json(path: Path) -> Any:
    return json.loads(path.read_bytes(), object_hook=lambda block: block | {CLOCK: None}, parse_constant=str)


def _table_difference(old: pd.DataFrame, new: pd.DataFrame) -> str:
    if old.shape != new.shape or list(old) != list(new):
        return f"has other rows or columns: {old.shape} -> {new.shape}"
    changes = [
        f"{name} (by up to {(old[name] - new[name]).abs().max():.2g})"
        if old[name].dtype.kind == new[name].dtype.kind == "f"
        else str(name)
        for name in old
        if not old[name].equals(new[name])
    ]
    return f"differs in {', '.join(changes)}" if changes else ""

"""Past runs: finding one, and what differs between two."""

from pathlib import Path
from typing import Any

from followlab.core.errors import InputError
from followlab.workflow.cache.fingerprint import differences, flatten
from followlab.workflow.runs.records import Records, RunRecord


def all_runs(out: Path) -> list[tuple[str, Records]]:
    """The id of every run below `out`, oldest first, with the records that hold it."""
    runs = [(run_id, records) for records in Records.all_in(out) for run_id in records.run_ids()]
    return sorted(runs, key=lambda run: run[0])


def find_run(out: Path, text: str, name: str | None = None) -> RunRecord:
    """The run whose id contains `text`, or the newest for `last`; among those of `name`, if it is given."""
    runs = [run for run in all_runs(out) if name in (None, run[1].name)]
    found = runs[-1:] if text == "last" else [run for run in runs if text in run[0]]
    if len(found) != 1:
        which = f"{len(found) or 'No'} runs" + (f" of the name '{name}'" if name else "")
        raise InputError(f"{which} in {out} match '{text}'. `followlab runs` lists them.")
    run_id, records = found[0]
    return records.run(run_id)


def compare_runs(old: RunRecord, new: RunRecord) -> dict[str, list[str]]:
    """What differs, by kind; kinds with no difference are left out."""
    sections = {
        "Run": _changes(*({"source": run.env, "pipeline": run.title} for run in (old, new))),
        "Raw files": _changes(old.raw | old.raw_also, new.raw | new.raw_also, values=False),
        "Parameters": changed_parameters(old, new),
        "Code": _changes(*(flatten(_release(run)) for run in (old, new)))
        + _changes(*_shared(old.modules, new.modules), values=False),
        "Libraries": _changes(*_shared(old.libraries, new.libraries)),
        "Results": _changes(*_shared(_digests(old), _digests(new)), values=False),
    }
    return {title: lines for title, lines in sections.items() if lines}


def changed_parameters(old: RunRecord, new: RunRecord) -> list[str]:
    return _changes(flatten(old.parameters), flatten(new.parameters))


def _release(run: RunRecord) -> dict[str, Any]:
    return {"version": run.code["version"], "git": (run.code["git"] or {}).get("commit_sha")}


def _digests(run: RunRecord) -> dict[str, str]:
    return {name: entry["digest"] for name, entry in run.datasets.items()} | run.external


def _shared(old: dict[str, Any], new: dict[str, Any]) -> list[dict[str, Any]]:
    """Runs of different pipelines use different things, and that is not a change."""
    return [{key: side[key] for key in old.keys() & new.keys()} for side in (old, new)]


def _changes(old: dict[str, Any], new: dict[str, Any], *, values: bool = True) -> list[str]:
    def describe(key: str) -> str:
        if values:
            return f"{old.get(key)} -> {new.get(key)}"
        return "added" if key not in old else "removed" if key not in new else "changed"

    return [f"{key}: {describe(key)}" for key in differences(old, new)]

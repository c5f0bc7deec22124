"""Repeats a recorded run from its raw files, in a scratch folder, and compares the results."""

from dataclasses import dataclass
from pathlib import Path

from kedro.framework.project import pipelines
from pydantic import ValidationError

from followlab.core.errors import InputError
from followlab.core.listing import raw_folder
from followlab.core.mistakes import explain
from followlab.core.outputs import is_version
from followlab.project import open_session
from followlab.workflow.cache.hashes import Hashes
from followlab.workflow.datasets.contents import copy_contents
from followlab.workflow.datasets.files import scratch
from followlab.workflow.runs.history import compare_runs, find_run
from followlab.workflow.runs.matching import MATCHES, match_results
from followlab.workflow.runs.records import Records, RunRecord


@dataclass
class Repetition:
    verdicts: dict[str, str]
    changes: dict[str, list[str]]  # what was not as in the old run

    @property
    def mismatches(self) -> dict[str, str]:
        return {name: verdict for name, verdict in self.verdicts.items() if verdict not in MATCHES}


def repeat(run: RunRecord, out: Path, raw: Path | None = None, scheduler: str | None = None) -> Repetition:
    """Nothing stored is reused or changed. `raw` is where the run's raw data lies now."""
    if run.status != "complete":
        raise InputError(f"Run {run.id} is {run.status}, so there are no results to check.")
    raw = (raw or Path(run.raw_path)).resolve()
    _check_raw(run, raw)
    records = Records(out, run.name)
    with records.locked(print), scratch(records.folder) as fresh:
        _copy_borrowed(run, out, fresh)
        where = {"raw": str(raw), "out": str(fresh), "force": False, "scheduler": scheduler, "workers": None}
        with open_session(run.env) as session:
            loader = session.load_context().config_loader
            try:
                # The recorded values alone count, whatever conf/ says today.
                loader.parameters = loader.model.model_validate(run.parameters | where)
            except ValidationError as error:
                problem = explain(error, loader.model)
                raise InputError(f"Run {run.id} needs followlab {run.code['version']}. {problem}") from None
            session.shows_results = False
            # The outputs of a node that has since been removed are reported as no longer made.
            present = {node.name for pipeline in pipelines.values() for node in pipeline.nodes}
            session.run(pipeline_names=run.pipelines, node_names=sorted(present & run.nodes.keys()))
        again = find_run(fresh, "last")
        changes = compare_runs(run, again)
        return Repetition(
            match_results(run, out, again, fresh),
            {title: changes[title] for title in ("Raw files", "Code", "Libraries") if title in changes},
        )


def _check_raw(run: RunRecord, raw: Path) -> None:
    hashes = Hashes()
    for name, digest in (run.raw | run.raw_also).items():
        path = raw_folder(raw) / name
        if not path.is_file() or hashes.file(path) != digest:
            state = "has changed" if path.is_file() else "is missing"
            raise InputError(f"{path} {state} since run {run.id}. Point --raw at the files that it read.")


def _copy_borrowed(run: RunRecord, out: Path, fresh: Path) -> None:
    for key, lender in run.parameters.items():
        if key.endswith("_from") and lender:
            Records(fresh, lender).folder.mkdir(parents=True, exist_ok=True)
    made = {name for node in run.nodes.values() for name in node.outputs}
    for name in run.datasets.keys() - made:
        version = Path(run.datasets[name]["path"], run.datasets[name]["version"])
        if not is_version(out / version):
            raise InputError(f"Run {run.id} borrowed {out / version}, which is no longer there.")
        copy_contents(out / version, fresh / version)

"""What is kept about the runs of one name, in `<out>/runs/<name>`."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from followlab.core.outputs import PARTITIONS, RUNS
from followlab.core.paths import matching
from followlab.workflow.cache.entries import NodeCache
from followlab.workflow.datasets.files import read_record, write_record
from followlab.workflow.runs.lock import locked

TIME_FORMAT = "%Y-%m-%dT%H.%M.%S.%f"


@dataclass
class NodeRecord:
    """What one node did in one run."""

    ran: bool
    reason: str
    seconds: float
    inputs: list[str]
    outputs: list[str]
    tasks: list[str]
    notes: list[str]


@dataclass
class RunRecord:
    """Its id is also the version of all that the run wrote."""

    id: str
    env: str
    pipelines: list[str]
    parameters: dict[str, Any]
    raw_path: str
    raw: dict[str, str]
    code: dict[str, Any]
    raw_also: dict[str, str] = field(default_factory=dict)
    raw_links: dict[str, str] = field(default_factory=dict)  # linked folders that were not entered, and why
    modules: dict[str, str] = field(default_factory=dict)
    libraries: dict[str, str] = field(default_factory=dict)
    status: str = "unfinished"
    nodes: dict[str, NodeRecord] = field(default_factory=dict)
    datasets: dict[str, dict[str, Any]] = field(default_factory=dict)  # path below `out`, version, digest
    external: dict[str, str] = field(default_factory=dict)  # digests of the files of a user's own datasets

    @property
    def name(self) -> str:
        return self.parameters["name"]

    @property
    def title(self) -> str:
        return ", ".join(pipeline.strip("_") for pipeline in self.pipelines)


class Records:
    def __init__(self, out: Path, name: str) -> None:
        self.out, self.name = out, name
        self.folder = out / RUNS / name
        self.partitions = out / "02_intermediate" / name / PARTITIONS
        self.cache = NodeCache(self.folder / "nodes")

    @classmethod
    def all_in(cls, out: Path) -> list["Records"]:
        return [cls(out, folder.name) for folder in matching(out / RUNS, "*") if folder.is_dir()]

    def locked(self, tell: Callable[[str], None]) -> AbstractContextManager[None]:
        waiting = f"Waiting for another run of '{self.name}' to end. One with another name= need not wait."
        return locked(self.folder, lambda: tell(waiting))

    def run_ids(self) -> list[str]:
        return [path.stem for path in matching(self.folder, "*Z.json")]

    def new_run_id(self) -> str:
        """The time, or later: ids must rise even if the clock was set back."""
        now = datetime.now(UTC).replace(tzinfo=None)
        for last in self.run_ids()[-1:]:
            now = max(now, datetime.strptime(last[:-1], TIME_FORMAT) + timedelta(milliseconds=1))
        return f"{now.strftime(TIME_FORMAT)[:-3]}Z"

    def run(self, run_id: str) -> RunRecord:
        content = read_record(self.folder / f"{run_id}.json")
        nodes = {name: NodeRecord(**node) for name, node in content.pop("nodes").items()}
        return RunRecord(**content, nodes=nodes)

    def save_run(self, run: RunRecord) -> None:
        nodes = {name: vars(node) for name, node in run.nodes.items()}
        write_record(self.folder / f"{run.id}.json", vars(run) | {"nodes": nodes})

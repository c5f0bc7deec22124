"""What is kept about the runs of one name, in `<out>/runs/<name>`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from followlab.core.outputs import LOCK, PARTITIONS, RUNS
from followlab.workflow.cache.hashes import digest_of
from followlab.workflow.config import RunSettings
from followlab.workflow.datasets.files import read_record, write_record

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

    @property
    def name(self) -> str:
        return self.parameters["name"]

    @property
    def title(self) -> str:
        return ", ".join(pipeline.strip("_") for pipeline in self.pipelines)

    def provenance(self, libraries: dict[str, str]) -> dict[str, Any]:
        parameters = {
            key: value for key, value in self.parameters.items() if key not in RunSettings.model_fields
        }
        return {
            "followlab": self.code["version"],
            "parameters": parameters,
            "raw": self.raw,
            "libraries": libraries,
        }


@dataclass
class Receipt:
    """That a recipe gave outputs with these digests."""

    recipe: dict[str, Any]
    outputs: dict[str, str]
    also_read: dict[str, str]  # files outside `raw` that a reader took, such as a companion
    tasks: list[str]
    notes: list[str]


class Records:
    def __init__(self, out: Path, name: str) -> None:
        self.out, self.name = out, name
        self.folder = out / RUNS / name
        self.partitions = out / "02_intermediate" / name / PARTITIONS

    @classmethod
    def all_in(cls, out: Path) -> list["Records"]:
        return [cls(out, folder.name) for folder in sorted(out.glob(f"{RUNS}/*/"))]

    @contextmanager
    def locked(self, tell: Callable[[str], None]) -> Iterator[None]:
        """Runs of one name take turns. The system frees the lock however its holder ends."""
        self.folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.folder / LOCK)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            tell(f"Waiting for another run of '{self.name}' to end. One with another name= need not wait.")
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def run_ids(self) -> list[str]:
        return sorted(path.stem for path in self.folder.glob("*Z.json"))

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

    def receipt(self, node: str, recipe: dict[str, Any]) -> Receipt | None:
        return _read_receipt(self._receipts(node) / f"{digest_of(recipe)}.json")

    def last_receipt(self, node: str) -> Receipt | None:
        """The receipt that the node last made or reused."""
        last = self._receipts(node) / "last.json"
        return _read_receipt(last.with_name(read_record(last)["file"])) if last.exists() else None

    def last_receipts(self) -> list[Receipt]:
        return [receipt for node in self.folder.glob("nodes/*") if (receipt := self.last_receipt(node.name))]

    def save_receipt(self, node: str, receipt: Receipt, new: bool = True) -> None:
        path = self._receipts(node) / f"{digest_of(receipt.recipe)}.json"
        if new:
            write_record(path, asdict(receipt))
        write_record(path.with_name("last.json"), {"file": path.name})

    def _receipts(self, node: str) -> Path:
        return self.folder / "nodes" / node


def _read_receipt(path: Path) -> Receipt | None:
    return Receipt(**read_record(path)) if path.exists() else None

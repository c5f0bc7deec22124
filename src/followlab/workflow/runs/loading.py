"""Which stored version of a dataset to load, so that two loads never give results that contradict."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from followlab.core.errors import InputError
from followlab.core.wording import listed
from followlab.workflow.parameters import RunSettings
from followlab.workflow.runs.history import changed_parameters
from followlab.workflow.runs.records import RunRecord


@dataclass(frozen=True)
class Replaced:
    """An input that a later run gave other content."""

    dataset: str
    then: RunRecord
    now: RunRecord


class Latest:
    """The last run that made or reused each dataset. `runs` come newest first, and are read as needed."""

    def __init__(self, runs: Iterable[RunRecord]) -> None:
        self._unread: Iterator[RunRecord] = iter(runs)
        self._runs: dict[str, RunRecord] = {}
        self._sound: set[str] = set()

    def run_for(self, dataset: str) -> RunRecord | None:
        """The run whose version of `dataset` goes with every other that this gives; None if no run has it."""
        run = self._last_run(dataset)
        if run and (replaced := self._replaced_input(dataset, run)):
            raise InputError(_explain(dataset, run, replaced))
        return run

    def _last_run(self, dataset: str) -> RunRecord | None:
        while dataset not in self._runs and (run := next(self._unread, None)):
            # A node that did not end may have saved some of its outputs.
            names = [name for node in run.nodes.values() for name in (*node.inputs, *node.outputs)]
            self._runs = {name: run for name in names if name in run.datasets} | self._runs
        return self._runs.get(dataset)

    def _replaced_input(self, dataset: str, run: RunRecord) -> Replaced | None:
        """Inputs count by content. What was borrowed does not count: it is another name's to replace."""
        makers = {name: node for node in run.nodes.values() for name in node.outputs}
        for name in makers[dataset].inputs if dataset in makers else ():
            if name not in makers:
                continue
            if name not in run.datasets:  # a user's own dataset, of which no version is kept
                if replaced := self._replaced_input(name, run):
                    return replaced
                continue
            if name not in self._sound:
                now = self._last_run(name) or run
                if replaced := self._replaced_input(name, now):
                    return replaced
                self._sound.add(name)
            if self._runs[name].datasets[name]["digest"] != run.datasets[name]["digest"]:
                return Replaced(name, run, self._runs[name])
        return None


def _explain(dataset: str, run: RunRecord, replaced: Replaced) -> str:
    changes = changed_parameters(replaced.then, replaced.now)
    changes = [change for change in changes if change.partition(":")[0] not in RunSettings.model_fields]
    changes += ["other raw data"] if replaced.then.raw != replaced.now.raw else []
    ending = "" if replaced.now.status == "complete" else f", {replaced.now.status}"
    return (
        f"'{dataset}' and '{replaced.dataset}' are of different runs. '{dataset}' is from run {run.id} "
        f"({run.title}) and rests on '{replaced.dataset}', which run {replaced.now.id} "
        f"({replaced.now.title}{ending}) has since replaced{f' ({listed(changes)})' if changes else ''}. "
        f"Give version='{run.id}' to every load for the earlier results, or bring it up to date: "
        f"`kedro run --env={run.env} --to-outputs={dataset}`, with the parameters that you want."
    )

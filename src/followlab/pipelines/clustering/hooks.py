"""Says when a run trains on drivers that the run before it tested on. No node can know that."""

import logging
from typing import Any

from kedro.framework.hooks import hook_impl

from followlab.core.errors import Unavailable
from followlab.workflow.datasets.versioned import versions_in

TESTED, TRAINED = "test_roster", "training_roster"


class SplitHooks:
    _before: list[str] = []

    @hook_impl
    def before_pipeline_run(self, catalog: Any) -> None:
        self._before = versions_in(catalog.get(TESTED).root)[:1]

    @hook_impl
    def after_pipeline_run(self, catalog: Any) -> None:
        dataset = catalog.get(TESTED)
        if self._before in ([], versions_in(dataset.root)[:1]):
            return
        tested, trained = dataset.read(dataset.path(*self._before)), catalog.load(TRAINED)
        if isinstance(tested, Unavailable) or isinstance(trained, Unavailable):
            return
        if moved := (tested["driver"].isin(trained["driver"]) | tested["event"].isin(trained["event"])).sum():
            logging.getLogger(__name__).warning(
                "Note: The test set changed: %s of the last run's %s test events are now learned from. "
                "Scores of the two runs cannot be compared.",
                f"{moved:,}",
                f"{len(tested):,}",
            )

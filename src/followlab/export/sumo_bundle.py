"""Saved drivers to files of SUMO vehicle types: calibrated ones, and populations."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from followlab.core.columns import DRIVER_NAME
from followlab.drivers.adaptive import AdaptiveDriver
from followlab.drivers.store import describe, load_driver
from followlab.events.groups import of_group
from followlab.export.bundles import Bundle
from followlab.export.notice import notice
from followlab.export.sumo_types import additional_file, population, vehicle_type
from followlab.learning.algorithms.idm import IDMSettings
from followlab.learning.calibration.sampled_idm import sampled_idm
from followlab.simulation.conditions import Conditions

POPULATIONS = {"events": "IDM fitted to each event", "sampled": "IDM fitted to sampled drivers"}
GENTLE_BRAKING = 1.0  # m/s²; below it, SUMO's use of `decel` outside car-following shows


class SumoBundle(Bundle):
    """`events` are the non-test events of this run."""

    def __init__(self, events: pd.DataFrame) -> None:
        super().__init__()
        self.events = events
        self.fast_speed = Conditions.of_checked(events).speeds[-1]  # one that the recorded traffic reaches

    def add_calibrated(self, facts: Mapping[str, Any]) -> None:
        name, parameters = DRIVER_NAME.format_map(facts), facts["arguments"]
        text = additional_file(vehicle_type(name, parameters), notice=notice(facts))
        gentle = parameters["deceleration"] < GENTLE_BRAKING
        note = f"decel is only {parameters['deceleration']:.2g} m/s², and SUMO also plans stops with it"
        file = f"{name}.add.xml"
        self.add(facts, {file: text}, file=file, holds="calibrated IDM", types=1, note=note if gentle else "")

    def add_population(self, facts: Mapping[str, Any], kind: str, fits: pd.DataFrame) -> None:
        """`kind` is a key of POPULATIONS."""
        name = f"{DRIVER_NAME.format_map(facts)}-{kind}"
        file, text = f"{name}.add.xml", additional_file(population(name, fits), notice=notice(facts))
        slow = (fits["desired_speed"] < self.fast_speed).mean()
        note = (
            f"{slow:.0%} of the `{kind}` types desire under {self.fast_speed:g} m/s, "
            "and will hold up a fast road"
        )
        row = {"holds": POPULATIONS[kind], "types": len(fits), "median_rmspe_gap": fits["rmspe_gap"].median()}
        self.add(facts, {file: text}, file=file, **row, note=note if slow else "")


def add_idm(bundle: SumoBundle, saved: bytes, event_fits: pd.DataFrame) -> None:
    """The calibrated IDM, and the population of its fits to single events."""
    facts = describe(saved)
    bundle.add_calibrated(facts)
    fits = event_fits[(event_fits["group"] == facts["group"]) & (event_fits["seed"] == facts["seed"])]
    if len(fits):
        bundle.add_population(facts, "events", fits)


def add_sampled_idm(bundle: SumoBundle, saved: bytes, bounds: IDMSettings) -> None:
    """The adaptive driver's population, as far as IDM can express it."""
    facts, driver = describe(saved), load_driver(saved)
    assert isinstance(driver, AdaptiveDriver)
    if len(own := of_group(bundle.events, facts["group"])):
        fits = sampled_idm(driver, own, facts["warmup_s"], bounds, facts["seed"])
        bundle.add_population(facts, "sampled", fits)

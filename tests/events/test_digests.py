"""A model knows what it learned from, under any name."""

import json

import numpy as np
import pandas as pd
import pytest
import safetensors.torch

from followlab.core.errors import InputError
from followlab.drivers.population import bands
from followlab.drivers.store import describe, load_driver, to_bytes
from followlab.events.extraction import extract_events
from followlab.learning.borrowing import refuse_untraceable, shared_events
from followlab.learning.training import train
from followlab.scoring.metrics import score, score_events
from followlab.simulation.rollout import drive
from followlab.tracks.digests import hash_rounded
from tests.events.pair_files import STATES, pairs
from tests.sources.traffic import motorway
from tests.tracks.scenes import prepare

EVENTS = pairs(20).assign(event=lambda rows: rows["id"], driver="", split="train")
UNSEEN = pairs(300, seed=1).assign(event=lambda rows: rows["id"], driver="")
SAVED = to_bytes(train("speed_match", EVENTS).driver)


@pytest.mark.parametrize(
    "disguise",
    [
        lambda events: events,
        lambda events: events.assign(event=events["event"] + 50, scene="elsewhere", split="test"),
        lambda events: events[events["time"].between(7.3, 14)],
        lambda events: events.round(2),
        lambda events: events.assign(**(events[STATES] / 0.3048).round(3) * 0.3048),
    ],
    ids=["as it was", "renamed", "an excerpt", "rounded", "through feet"],
)
def test_a_saved_model_is_not_scored_on_what_it_learned_from(disguise):
    events = pd.concat([disguise(EVENTS[EVENTS["id"] < 6]), UNSEEN[UNSEEN["id"] < 1004]])
    driven = drive(load_driver(SAVED), events)
    for scoring in (score, lambda table: score_events(table, events)):
        with pytest.raises(InputError, match="learned from 6 of these 10 events"):
            scoring(driven)
    assert score(driven, in_sample=True)["events"] == 10


def test_other_driving_is_scored():
    assert score(drive(load_driver(SAVED), UNSEEN))["events"] == 300


def test_bands_are_not_checked_on_what_the_model_learned_from():
    driver = train("adaptive", EVENTS[EVENTS["time"] < 8], rounds=1, checks=1, members=1, windows=4).driver
    with pytest.raises(InputError, match="learned from 20 of these 20"):
        bands(driver, EVENTS)


def test_the_hash_that_saved_models_hold_never_changes():
    assert hash_rounded([np.array([20.0, -1.0]), np.array([10.0, 0.0])], [0.15, 0.03]).tolist() == [
        10189367429949239694,
        14379192517811809567,
    ]


def test_a_model_of_format_1_loads_but_is_not_lent_to_its_own_source():
    old = safetensors.torch.save({}, {"followlab": json.dumps(describe(SAVED) | {"format": 1})})
    assert score(drive(load_driver(old), UNSEEN)) == score(drive(load_driver(SAVED), UNSEEN))
    refuse_untraceable({"old": old}, shared_events(UNSEEN, EVENTS))
    for theirs, why in [(EVENTS, "holds 20 of this run's events"), (None, "no longer stored")]:
        with pytest.raises(InputError, match=why):
            refuse_untraceable({"old": old}, shared_events(EVENTS, theirs))


def test_vehicles_tracked_in_one_scene_are_two_drives_however_alike():
    events = extract_events(prepare(motorway(lanes=(1,)).assign(scene="s", length=4.5)))[0]
    first, others = (events[chosen] for chosen in (events["follower"] == "11", events["follower"] != "11"))
    driver = train("speed_match", first).driver
    assert score(drive(driver, others))["events"] == 4
    for table in (first.assign(follower="other", scene="other"), others.drop(columns="origin")):
        with pytest.raises(InputError, match="learned from"):
            score(drive(driver, table))

"""One door: a pipeline and a call from Python check their events alike."""

import numpy as np
import pandas as pd
import pytest
import torch

from followlab.core.errors import InputError, Unsupported
from followlab.core.units import FOOT
from followlab.drivers.adaptive import AdaptiveDriver
from followlab.drivers.base import Driver
from followlab.drivers.population import bands
from followlab.events.roster import make_roster
from followlab.learning.training import train
from followlab.scoring.metrics import score, score_events
from followlab.simulation.conditions import Conditions
from followlab.simulation.rollout import drive, follow
from tests.events.pair_files import STATES, Read, description, pairs, write
from tests.known_drivers import Constant, KeepsHeadway

PAIRS = pairs(12).assign(leader_length=4.5)
EVENTS = PAIRS.assign(
    event=PAIRS["id"], scene="a", follower=PAIRS["id"], follower_type="human", leader_type="human"
)
SPEEDS = ["speed", "leader_speed"]
ENTRIES = {
    "drive": lambda events: drive(KeepsHeadway(), events),
    "bands": lambda events: bands(AdaptiveDriver(4, 1, 0, 0.5), events, samples=3),
    "train": lambda events: train("speed_match", events),
    "make_roster": make_roster,
    "Conditions.of": Conditions.of,
}


def scaled(table, names, factor):
    return table.assign(**{name: table[name] * factor for name in names})


def lose_leader(table, ids, steps=3):
    return table.assign(
        gap=table["gap"].mask(table["id"].isin(ids) & table["time"].between(9, 8.95 + steps / 10), 0)
    )


FAULTS = {
    "km/h": (scaled(EVENTS, SPEEDS, 3.6), "km/h|0.278 times as fast"),
    "feet": (scaled(EVENTS, [*STATES, "leader_length"], 1 / FOOT), "feet"),
    "metres as feet": (scaled(EVENTS, [*STATES, "leader_length"], FOOT), "1.4 m long.*metres read as feet"),
    "frames": (scaled(EVENTS, ["time"], 10), "0.1 times as fast"),
    "milliseconds": (scaled(EVENTS, ["time"], 1000), "100 s apart"),
    "swapped": (EVENTS.assign(speed=EVENTS["leader_speed"], leader_speed=EVENTS["speed"]), "swapped"),
    "lost leaders": (lose_leader(EVENTS, range(7)), "7 of 12 events the gaps contradict"),
    "standing": (
        EVENTS.assign(gap=EVENTS["id"] + 2.0, speed=0.0, leader_speed=0.0),
        "(?i)(no|a) vehicle moves",
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_every_entry_refuses_what_the_pipeline_refuses(tmp_path, fault):
    events, cause = FAULTS[fault]
    with pytest.raises(InputError, match=cause):
        Read(write(tmp_path, {"a.parquet": events}), description({"leader_length": "leader_length"}))
    for entry in ENTRIES.values():
        with pytest.raises(InputError, match=cause):
            entry(events)


@pytest.mark.parametrize("noise", [0, 0.2, 0.5])
def test_feet_a_second_declared_as_mph_are_refused_through_noise(tmp_path, noise):
    rng = np.random.default_rng(0)
    noisy = PAIRS.assign(**{name: PAIRS[name] + rng.normal(0, noise, len(PAIRS)) for name in STATES})
    write(tmp_path, {"a.parquet": scaled(noisy, STATES, 1 / FOOT)})
    assert Read(tmp_path, description(length_unit="ft")).events["event"].nunique() == 12
    with pytest.raises(InputError, match="a unit or the rate is wrong"):
        Read(tmp_path, description(length_unit="ft", speed_unit="mph"))


@pytest.mark.parametrize("steps", [1, 40])
def test_events_with_a_lost_leader_are_dropped_and_counted(tmp_path, caplog, steps):
    events = lose_leader(EVENTS, [2, 5], steps)
    read = Read(write(tmp_path, {"radar.parquet": events}))
    assert read.left_out["follower"].tolist() == ["2", "5"] and read.events["event"].nunique() == 10
    assert read.funnel.set_index("rule").loc["gaps agree with speeds", "steps_removed"] == 2 * 301
    assert "gaps contradict speeds: 2, in radar." in caplog.text
    assert score(drive(KeepsHeadway(), events)) == pytest.approx(score(drive(KeepsHeadway(), read.events)))


def test_a_large_placeholder_for_a_lost_leader_is_no_event(tmp_path):
    table = PAIRS.assign(gap=PAIRS["gap"].mask((PAIRS["id"] < 3) & PAIRS["time"].between(10, 14), 999))
    read = Read(write(tmp_path, {"radar.parquet": table}))
    assert read.events["gap"].max() < 40 and len(read.left_out) == 3


def test_one_sprint_is_no_wrong_unit():
    time = np.arange(700) / 10
    speed = np.interp(time, [0, 10, 15], [1, 1, 21])
    sprint = pd.DataFrame({"event": 0, "time": time, "gap": 20 + 0.1 * time, "speed": speed})
    assert score(drive(KeepsHeadway(), sprint.assign(leader_speed=speed + 0.1)))["events"] == 1


def test_a_bare_table_with_holes_and_marks_in_capitals_goes_all_the_way():
    bare = EVENTS[~EVENTS["time"].between(10.05, 12)].set_index("event", drop=False)[
        ["event", "time", *STATES]
    ]
    bare = bare.assign(split=np.where(bare["event"] < 3, "Test ", "TRAIN"))
    splits = make_roster(bare)["split"]
    assert len(splits) == 24 and (splits == "test").sum() == 6
    tested = bare[bare["event"] < 3]
    scores = score_events(drive(train("speed_match", bare).driver, tested), tested)
    assert scores["driver"].tolist() == ["0", "0", "1", "1", "2", "2"]
    with pytest.raises(InputError, match="split is 'val'"):
        train("speed_match", bare.assign(split="val"))


def test_an_analysis_that_needs_no_events_may_go_on_when_all_stand(tmp_path):
    with pytest.raises(Unsupported):
        Read(write(tmp_path, {"a.parquet": FAULTS["standing"][0]}))


@pytest.mark.parametrize(
    "damage",
    [
        lambda events: events[events["time"] * 10 % 2 < 0.5],
        lambda events: events[events["time"] % 1 == 0],
        lambda events: events.assign(speed=events["speed"].mask(events["time"] == 4)),
    ],
    ids=["5 Hz", "1 Hz", "NaN"],
)
def test_a_table_off_the_clock_scores_as_the_clean_one(damage):
    clean, damaged = (score(drive(KeepsHeadway(), events)) for events in (EVENTS, damage(EVENTS)))
    assert damaged["mse_gap"] == pytest.approx(clean["mse_gap"], rel=0.01)
    assert damaged["events"] == 12


def test_a_hole_ends_an_event():
    driven = drive(KeepsHeadway(), EVENTS[(EVENTS["id"] == 3) & ~EVENTS["time"].between(10.05, 14.95)])
    assert driven.groupby("event").size().to_dict() == {"3": 101, "3~2": 151}
    assert (driven.groupby("event")["gap"].first() == driven.groupby("event")["recorded_gap"].first()).all()


def test_a_table_that_is_none_gets_its_cause():
    for table, cause in [
        (EVENTS.drop(columns="gap"), "column gap"),
        (EVENTS.astype({"time": str}), "time must"),
    ]:
        with pytest.raises(InputError, match=cause):
            drive(KeepsHeadway(), table)
    with pytest.raises(InputError, match="leader_speed holds a value that is missing"):
        follow(KeepsHeadway(), np.array([10, np.nan] * 20), 20, 10)
    with pytest.raises(InputError, match="km/h"):
        follow(KeepsHeadway(), np.full(50, 100), 40, 100)


def test_a_driver_that_answers_nan_has_crashed():
    assert score(drive(Constant(np.nan), EVENTS))["crashes"] == 12


class Dropping(Driver):
    def __init__(self):
        super().__init__()
        self.dropout = torch.nn.Dropout(0.5)

    def accelerate(self, gap, speed, leader_speed):
        return self.dropout(KeepsHeadway().accelerate(gap, speed, leader_speed))


def test_dropout_is_off_while_driving_and_on_again_afterwards():
    driver = Dropping()
    pd.testing.assert_frame_equal(drive(driver, EVENTS), drive(KeepsHeadway(), EVENTS))
    assert driver.dropout.training

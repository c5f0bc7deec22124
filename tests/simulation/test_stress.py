import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from followlab.drivers.adaptive import AdaptiveDriver
from followlab.drivers.classic.speed_match import SpeedMatch
from followlab.drivers.idm import IDM
from followlab.learning.training import train
from followlab.simulation.conditions import Conditions
from followlab.simulation.convoy import begin_steady, drive_convoy
from followlab.simulation.equilibrium import burn_in, find_equilibria, with_flow
from followlab.simulation.hazards import drive_cases
from followlab.simulation.rollout import follow
from followlab.simulation.stress import over_seeds, stress_test
from followlab.simulation.stress_settings import StressSettings
from tests.known_drivers import Constant, KeepsHeadway, simulated_events, steady_event

TOWN = Conditions(speeds=(4.0, 10.0, 18.0), band_speeds=(4.0, 18.0), band_gaps=(9.0, 30.0), length=5.0)
CALM_IDM = IDM(1.5, 1.5, 30, 2, 1.5)


@pytest.fixture(scope="module")
def calm():
    return stress_test(CALM_IDM, TOWN)


class Relaxing(KeepsHeadway):
    """Its headway drifts from 1 s to `headway`, in about a minute."""

    def begin(self, history):
        return super().begin(history) + 1

    def forward(self, gap, speed, leader_speed, memory):
        return 0.15 * (gap - memory[:, 0] * speed) + leader_speed - speed, memory + (
            self.headway - memory
        ) / 600


def equilibrium(driver, speed):
    speeds = np.array([speed])
    return find_equilibria(driver, burn_in(driver, speeds, TOWN), speeds, TOWN)


def random_adaptive(seed, scale, warmup=30):
    torch.manual_seed(seed)
    driver = AdaptiveDriver(width=16, members=2, warmup=warmup, correction=0.5).requires_grad_(False)
    for weight in driver.parameters():
        weight.add_(scale * torch.randn_like(weight))
    return driver


def test_conditions_are_those_of_the_events():
    events = pd.concat(steady_event(2 * v, v, v, name=str(v)) for v in range(0, 21)).assign(leader_length=4.0)
    conditions = Conditions.of(events)
    assert conditions.speeds == (3, 11, 20)
    assert conditions.usual_gap(np.array([10.0])) == pytest.approx(20, rel=0.02)


def test_each_car_of_a_convoy_drives_as_it_would_alone_behind_the_one_ahead():
    script = 10 + 3 * np.sin(np.arange(200) / 20)
    gap, speed = np.array([15.0, 25.0]), np.array([10.0, 12.0])
    memory = begin_steady(CALM_IDM, gap, speed)
    gaps, speeds = drive_convoy(CALM_IDM, memory, gap, speed, script[:, None], np.arange(2))
    for car, leader_speed in enumerate((script, speeds[:, 0])):
        alone = follow(CALM_IDM, leader_speed, gap[car], speed[car])
        np.testing.assert_allclose(gaps[:, car], alone["gap"], atol=1e-3)


@given(st.floats(0.5, 8), st.floats(0.3, 3), st.floats(0, 25))
def test_idm_has_its_textbook_equilibrium_and_flow(standstill_gap, headway, speed):
    driver = IDM(1, 1.5, 30, standstill_gap, headway)
    (found,) = with_flow(equilibrium(driver, speed), TOWN).itertuples()
    gap = (standstill_gap + speed * headway) / np.sqrt(1 - (speed / 30) ** 4)
    assert (found.equilibrium, found.gap) == ("stable", pytest.approx(gap, rel=1e-3))
    assert found.flow == pytest.approx(3600 * speed / (gap + 5), rel=1e-3, abs=1e-6)


@pytest.mark.parametrize(
    ("driver", "kind"), [(SpeedMatch(0.5), "any gap"), (Constant(0.1), "none"), (IDM(1, 1, 8, 2, 1), "none")]
)
def test_a_driver_without_a_gap_of_its_own_is_given_none(driver, kind):
    (found,) = equilibrium(driver, 10.0).itertuples()
    assert found.equilibrium == kind
    assert np.isnan(found.gap)


@pytest.mark.parametrize(("headway", "grows"), [(2.5, False), (0.6, True)])
def test_gains_are_those_of_the_transfer_function_and_foretell_the_platoon(headway, grows):
    tables = stress_test(KeepsHeadway(headway), TOWN)
    s = 2j * np.pi / tables["gains"]["period_s"].to_numpy()
    held = np.exp(-0.05 * s)  # an action is held for a step, which delays it by half of one
    expected = np.abs((0.15 + 0.5 * s) / (s**2 / held + (0.5 + 0.15 * headway) * s + 0.15))
    np.testing.assert_allclose(tables["gains"]["gain"], expected, rtol=0.005)
    (summary,) = tables["summary"].itertuples()
    assert (summary.string_gain > 1, summary.wave_growth > 1, summary.platoon_crashes > 0) == (grows,) * 3


def test_a_slowly_changing_driver_has_settled_before_the_platoon_starts():
    (summary,) = stress_test(Relaxing(2.0), TOWN)["summary"].itertuples()
    assert summary.equilibrium_gap == pytest.approx(20, abs=0.02)
    assert summary.wave_growth < 1


def test_a_sound_driver_passes(calm):
    (summary,) = calm["summary"].itertuples()
    assert (summary.platoon_crashes, summary.avoidable_crashes, summary.cars_reached) == (0, 0, 100)
    assert summary.free_speed == pytest.approx(30, abs=0.2)
    assert 0 < summary.start_delay_s < 2


def test_trajectories_agree_with_their_speeds(calm):
    cars = calm["trajectories"].groupby("car")
    assert list(cars.groups) == list(range(0, 101, 2))
    for _, car in cars:
        travelled = car["position"].iloc[-1] - car["position"].iloc[0]
        assert travelled == pytest.approx(np.trapezoid(car["speed"], car["time"]), abs=1)


def test_a_cut_in_is_avoidable_if_the_braking_distance_fits(calm):
    cut_ins = calm["cases"].query("case == 'cut_in' and leader_acceleration == 0")
    fits = (cut_ins["speed"] - cut_ins["leader_speed"]) ** 2 / 16 < cut_ins["gap"]
    assert cut_ins["avoidable"].tolist() == fits.tolist()
    assert 0 < fits.sum() < len(fits)


@pytest.mark.parametrize("acceleration", [0.1, float("nan")])
def test_a_driver_that_never_brakes_is_caught_and_gets_no_gain(acceleration):
    tables = stress_test(Constant(acceleration), TOWN, StressSettings(cars=3, duration_s=240))
    (summary,) = tables["summary"].itertuples()
    assert tables["cases"].query("case == 'emergency_stop'")["crashed"].all()
    assert summary.platoon_crashes > 0
    assert np.isnan([summary.string_gain, summary.wave_growth, summary.capacity]).all()


def test_a_seed_without_an_equilibrium_is_not_averaged_away(calm):
    good = calm["summary"].assign(model="m", group="all", seed=0)
    bad = good.assign(seed=1, equilibrium="none", string_gain=np.nan, avoidable_crashes=7)
    (row,) = over_seeds(pd.concat([good, bad])).itertuples()
    assert (row.seeds, row.equilibrium, row.avoidable_crashes) == (2, "1 of 2 seeds", 3.5)
    assert np.isnan(row.string_gain)


@settings(max_examples=6)
@given(st.integers(0, 1000), st.sampled_from([0.0, 0.3, 3.0, 30.0]), st.floats(3, 45), st.floats(1, 40))
def test_no_weights_crash_the_adaptive_driver_where_braking_would_not(seed, scale, speed, gap):
    with torch.inference_mode():
        cases = drive_cases(random_adaptive(seed, scale), {speed: gap, 30.0: 20.0}, TOWN)
    assert cases.query("crashed and avoidable").empty


@pytest.mark.slow
@pytest.mark.parametrize("scale", [None, 0.0, 1.0, 10.0], ids=["trained", "untrained", "random", "wild"])
def test_the_adaptive_driver_passes_the_whole_test_when_the_first_car_stops(scale):
    if scale is None:
        driver = train("adaptive", simulated_events(), rounds=20).driver
    else:
        driver = random_adaptive(1, scale)
    (summary,) = stress_test(driver, TOWN, StressSettings(speed=25, slowdown=1))["summary"].itertuples()
    assert (summary.platoon_crashes, summary.avoidable_crashes) == (0, 0)

import subprocess
from pathlib import Path
from xml.etree.ElementTree import fromstring

import pandas as pd
import pytest
import torch

from followlab.core.errors import InputError
from followlab.drivers.adaptive import AdaptiveDriver
from followlab.drivers.idm import IDM, PARAMETERS
from followlab.drivers.lstm import LSTMDriver
from followlab.export.bundles import largest_difference
from followlab.export.sumo_control import SumoControl
from followlab.export.sumo_types import additional_file, population, vehicle_type
from followlab.learning.algorithms.idm import IDMSettings
from followlab.learning.calibration.sampled_idm import sampled_idm
from followlab.simulation.rollout import drive
from tests.export.sumo_replay import NETWORK, replay_driver, replay_type, straight_road
from tests.known_drivers import Constant, simulated_events, steady_event

libsumo = pytest.importorskip("libsumo")


@pytest.fixture(scope="module")
def events():
    stop_and_go = steady_event(25.0, 15.0, 15.0, steps=400, name="stop")
    stop_and_go["leader_speed"] = (4 * (stop_and_go["time"] - 15).abs() - 25).clip(0, 15)
    return pd.concat([simulated_events(count=3), stop_and_go], ignore_index=True)


def adaptive():
    torch.manual_seed(0)
    driver = AdaptiveDriver(width=16, members=2, warmup=30, correction=0.5).requires_grad_(False)
    for weight in driver.parameters():
        weight.add_(0.05 * torch.randn_like(weight))
    return driver


@pytest.mark.parametrize("parameters", [(1, 1.5, 30, 2, 1.2), (0.8, 0.1, 38, 5, 1.4), (4, 8, 50, 0.1, 0.3)])
def test_sumos_idm_repeats_ours(parameters, events):
    driver = IDM(*parameters)
    in_sumo = replay_type(additional_file(vehicle_type("ours", driver.arguments)), "ours", events)
    assert largest_difference(drive(driver, events), in_sumo) < 0.05


def test_above_its_desired_speed_sumos_idm_brakes_harder_than_the_law():
    driver, event = IDM(0.5, 0.1, 15, 2, 1), steady_event(80.0, 18.0, 18.0)
    in_sumo = replay_type(additional_file(vehicle_type("ours", driver.arguments)), "ours", event)
    assert in_sumo["speed"][10] == pytest.approx(18 - 1.5)
    assert drive(driver, event)["speed"][10] > 17


@pytest.mark.parametrize("warmup_s", [0.0, 3.0])
def test_the_adapter_repeats_our_rollout_of_an_adaptive_driver(warmup_s, events):
    driver = adaptive()
    ours = drive(driver, events, warmup_s)
    assert largest_difference(ours, replay_driver(driver, events, warmup_s, guarded=False)) < 0.01

    assert largest_difference(ours, replay_driver(driver, events, warmup_s)) < 0.01


def test_the_adapter_carries_a_recurrent_state():
    torch.manual_seed(0)
    driver, event = LSTMDriver(8), steady_event(60.0, 10.0, 12.0, steps=80)
    assert largest_difference(drive(driver, event, 3.0), replay_driver(driver, event, 3.0)) < 0.01


def test_the_guard_stops_a_reckless_driver_and_counts_it():
    event = steady_event(40.0, 10.0, 0.0, steps=100)
    guarded, free = (replay_driver(Constant(1.0), event, guarded=guarded) for guarded in (True, False))
    assert guarded["gap"].min() > 0 > free["gap"].min()
    assert guarded["overruled"][0] > 0 == free["overruled"][0]


def test_a_vehicle_that_is_not_there_or_a_wrong_step_is_refused(tmp_path):
    with straight_road(additional_file()) as sumo, pytest.raises(InputError, match="No vehicle 'ghost'"):
        SumoControl(Constant(0.0), sumo).take("ghost")
    (tmp_path / "net.xml").write_text(NETWORK)
    libsumo.start(["sumo", "-n", str(tmp_path / "net.xml"), "-X", "never"])
    try:
        with pytest.raises(InputError, match="--step-length 0.1"):
            SumoControl(Constant(0.0))
    finally:
        libsumo.close()


def test_a_flow_of_driven_vehicles_waits_at_red_and_leaves(tmp_path):
    files = {
        "nod.xml": '<nodes><node id="a" x="0" y="0"/><node id="b" x="150" y="0" type="traffic_light"/>'
        '<node id="c" x="200" y="0"/></nodes>',
        "edg.xml": '<edges><edge id="in" from="a" to="b"/><edge id="out" from="b" to="c"/></edges>',
        "rou.xml": '<routes><flow id="f" from="in" to="out" period="4" number="4"/></routes>',
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    netconvert = Path(pytest.importorskip("sumo").SUMO_HOME, "bin", "netconvert")
    arguments = ["-n=nod.xml", "-e=edg.xml", "-o=net.xml", "-X=never"]
    subprocess.run([netconvert, *arguments], cwd=tmp_path, check=True)
    options = ["--step-length", "0.1", "--step-method.ballistic", "-X", "never"]
    libsumo.start(["sumo", f"-n={tmp_path / 'net.xml'}", f"-r={tmp_path / 'rou.xml'}", *options])
    try:
        control, arrivals = SumoControl(adaptive(), warmup_s=3.0), []
        for state in "rG":
            libsumo.trafficlight.setRedYellowGreenState("b", state)
            arrivals.append(0)
            for _ in range(500):
                for vehicle in libsumo.simulation.getDepartedIDList():
                    control.take(vehicle)
                control.act()
                libsumo.simulationStep()
                arrivals[-1] += libsumo.simulation.getArrivedNumber()
                assert not libsumo.simulation.getCollidingVehiclesNumber()
    finally:
        libsumo.close()
    assert arrivals == [0, 4]
    assert not control.controlled


def test_a_sampled_population_varies_and_loads_in_sumo():
    driver = adaptive()
    driver.std += 0.3
    fits = sampled_idm(driver, simulated_events(count=12), 3.0, IDMSettings())
    assert len(fits) == 12
    assert fits["rmspe_gap"].median() < 0.05 < fits["headway"].std()
    with straight_road(additional_file(population("crowd", fits))) as sumo:
        headways = [sumo.vehicletype.getTau(f"crowd.{number}") for number in range(12)]
    assert headways == pytest.approx(fits["headway"].tolist(), rel=1e-5)


def test_a_title_stays_text():
    name, notice = 'a"<b>&', "x ---> <vType id='planted'/> -"
    root = fromstring(additional_file(vehicle_type(name, dict.fromkeys(PARAMETERS, 1.0)), notice=notice))
    assert [element.get("id") for element in root] == [name]

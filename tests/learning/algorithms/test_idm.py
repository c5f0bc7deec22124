import numpy as np
import pytest

from followlab.drivers.idm import IDM
from followlab.events.extraction import extract_events
from followlab.learning.calibration.idm_fit import gap_errors
from followlab.learning.training import train
from followlab.scoring.metrics import event_sums, score
from followlab.simulation.batch import EventSet
from followlab.simulation.rollout import drive, follow
from followlab.sources.ingest import read_tracks
from followlab.sources.settings import SourceSettings
from tests.known_drivers import simulated_events

TRUE = (1.2, 1.8, 24.0, 3.0, 1.3)


def test_idm_settles_at_its_known_equilibrium():
    settled = follow(IDM(*TRUE), np.full(1500, 12.0), gap=40, speed=12)["gap"].iloc[-1]
    assert settled == pytest.approx((3 + 12 * 1.3) / (1 - 0.5**4) ** 0.5, abs=0.01)


def test_the_compiled_loop_agrees_with_the_simulator():
    events = simulated_events(count=5)
    candidates = np.random.default_rng(0).uniform([0.1, 0.1, 5, 0.1, 0.05], [4, 8, 50, 15, 5], (9, 5))
    expected = [event_sums(drive(IDM(*each), events, 2))["gap_error"] for each in candidates.tolist()]
    np.testing.assert_allclose(
        gap_errors(EventSet.from_table(events), 20)(candidates[None]).T, expected, rtol=2e-3
    )


def test_calibration_recovers_known_parameters():
    trained = train("idm", simulated_events(IDM(*TRUE), 20))
    np.testing.assert_allclose(list(trained.driver.arguments.values()), TRUE, rtol=0.02)
    assert not trained.notes
    assert len(trained.tables["event_fits"]) == 20 and trained.tables["event_fits"]["rmspe_gap"].max() < 0.005


def test_a_parameter_on_its_bound_is_reported():
    trained = train("idm", simulated_events(IDM(*TRUE), 10), headway=(0.1, 0.5), event_fits=0)
    assert "headway ended on a bound" in trained.notes


@pytest.mark.parametrize(
    ("source", "style", "parameters", "expected"),
    [
        ("waymo_events", "non_aggressive", (1.082, 0.378, 29.73, 4.98, 1.455), (18, 0.2574, 0.0675)),
        ("waymo_events", "aggressive", (0.886, 0.884, 22.37, 3.52, 0.948), (23, 0.2714, 0.0769)),
        ("ngsim_events", None, (1, 1.5, 30, 2, 1.2), (121, 0.3183, 0.0816)),
    ],
)
def test_check_values_on_real_events(source, style, parameters, expected, request):
    if style:
        raw = request.getfixturevalue("waymo_data") / "events"
    else:
        raw = request.getfixturevalue("real_data") / source
    events = extract_events(read_tracks(raw, SourceSettings(format=source))[0])[0].query("split == 'test'")
    scores = score(drive(IDM(*parameters), events[events["style"] == style] if style else events))
    assert [scores[name] for name in ("events", "rmspe_gap", "rmspe_speed")] == pytest.approx(
        expected, abs=0.001
    )

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from followlab.pareto.encounters.zones import find_detections
from followlab.pareto.settings import ParetoSettings

ZONES = ParetoSettings().zones


@pytest.mark.parametrize("heading", [0, 73, -160])
@pytest.mark.parametrize(
    "distance, bearing, expected",
    [
        (60, 0, {"wide_forward", "main_forward", "narrow_forward"}),
        (250, -17.5, {"narrow_forward"}),
        (250.01, 0, set()),
        (70, 24, set()),
        (80, 25, {"side_forward_left"}),
        (80, -90, {"side_forward_right"}),
        (50, 180, {"rear", "side_rear_left", "side_rear_right"}),
        (100, 252.5, {"side_rear_right"}),
    ],
)
def test_zones_turn_with_the_ego_and_include_their_limits(distance, bearing, expected, heading):
    place = np.array([0, distance * np.exp(1j * np.radians(heading + bearing))])
    detected = find_detections(
        np.zeros(2, int), place.real, place.imag, np.radians([heading, 0]), np.array([0]), ZONES
    )
    assert {name for bit, name in enumerate(ZONES) if detected.zones.sum() >> bit & 1} == expected


@given(st.integers(0, 10**6), st.sampled_from([0, -256_000, 4_400_000]))
def test_the_grid_finds_what_a_search_of_all_pairs_finds(seed, origin):
    random = np.random.default_rng(seed)
    moment, heading = random.integers(0, 3, 120), random.uniform(-4, 4, 120)
    x, y = origin + random.uniform(-400, 400, (2, 120))
    egos = np.arange(0, 120, 4)
    offset = (x + 1j * y)[None] - (x + 1j * y)[egos, None]
    bearing = np.angle(offset * np.exp(-1j * heading[egos, None]), deg=True)
    bits = sum(
        ((abs(offset) <= zone.range_m) & ((bearing - zone.from_deg) % 360 <= zone.to_deg - zone.from_deg))
        << bit
        for bit, zone in enumerate(ZONES.values())
    )
    bits *= (moment[None] == moment[egos, None]) & (offset != 0)
    detected = find_detections(moment, x, y, heading, egos, ZONES)
    found = np.zeros_like(bits)
    np.add.at(found, (detected.step, detected.agent_row), detected.zones)
    assert (found == bits).all()

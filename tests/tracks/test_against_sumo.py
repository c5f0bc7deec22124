import pytest

pytest.importorskip("sumo")

from tests.tracks.sumo_road import compare, read_recording, simulate  # noqa: E402

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", params=[3.0, 0.0], ids=["gradual lane changes", "instant lane changes"])
def recording(request, tmp_path_factory):
    return read_recording(simulate(tmp_path_factory.mktemp("sumo"), change_s=request.param))


@pytest.mark.parametrize("use_lanes", [True, False], ids=["ids", "geometry"])
def test_leaders_and_gaps_are_sumo_s_on_a_winding_two_way_road(recording, use_lanes):
    steps = compare(recording, use_lanes)
    assert steps["in_lane_change"].mean() > 0.02 and steps["true_leader"].notna().mean() > 0.7
    assert steps["agrees"].mean() >= 0.99
    following = steps[steps["agrees"] & steps["leader"].notna()]
    close = (following["gap"] - following["true_gap"]).abs() < 0.1
    assert close.mean() >= 0.99 and close[~following["in_lane_change"]].mean() >= 0.999

import pandas as pd
import pytest

from followlab.core.errors import InputError
from followlab.pareto.encounters.egos import analysed, choose_egos, list_vehicles
from followlab.pareto.encounters.tables import find_encounters, join_encounters
from followlab.pareto.settings import ParetoSettings
from followlab.pareto.study import analyse, refit_without
from tests.pareto.traffic import QUICK, trios

SETTINGS = ParetoSettings(**QUICK)
TRACKS = trios()


def test_overlapping_recordings_give_each_timestep_once():
    middle = TRACKS["frame"].max() // 2
    later = TRACKS[TRACKS["frame"] > middle - 30].assign(scene=lambda rows: rows["scene"].astype(str) + "b")
    both = pd.concat([TRACKS[TRACKS["frame"] <= middle + 30], later], ignore_index=True)
    whole, overlapping = (analyse(tracks, settings=SETTINGS)[1] for tracks in (TRACKS, both))
    assert sorted(overlapping.metrics["x"]) == sorted(whole.metrics["x"])
    assert overlapping.account.query("reason == 'read twice'")["steps"].sum() == len(both) - len(TRACKS)


def fitted(tracks):
    chosen = choose_egos([list_vehicles(tracks)], "automated", SETTINGS.max_steps, SETTINGS.compared_steps, 0)
    pairs = join_encounters([find_encounters(tracks, analysed(chosen), SETTINGS)])[1]
    analysis, scored = analyse(tracks, settings=SETTINGS)
    return analysis, scored.metrics, pairs


def test_nothing_of_a_held_out_vehicle_shapes_the_refitted_analysis():
    analysis, metrics, pairs = fitted(TRACKS)
    behind = metrics.query("scene == 's2' and ego == 'av'")["follower"].dropna().iloc[0]
    held_out = pd.DataFrame({"scene": ["s2"], "vehicle": [behind]})
    own = (metrics["scene"] == "s2") & (metrics["ego"] == behind)
    seen = (metrics["scene"].to_numpy()[pairs["step"]] == "s2") & (pairs["agent"] == behind)
    followed = (metrics["scene"] == "s2") & (metrics["follower"] == behind)
    altered = metrics.assign(
        speed=metrics["speed"] + own, follower_speed=metrics["follower_speed"] + followed
    )
    first = refit_without(analysis, metrics, pairs, held_out).to_bytes()
    second = refit_without(analysis, altered, pairs.assign(distance=pairs["distance"] + seen), held_out)
    assert first == second.to_bytes() != analysis.to_bytes()

    assert refit_without(analysis, metrics, pairs, held_out.assign(scene="elsewhere")) is analysis
    with pytest.raises(InputError, match="Every ego"):
        refit_without(analysis, metrics, pairs, metrics[["scene", "ego"]].rename(columns={"ego": "vehicle"}))

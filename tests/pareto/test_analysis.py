from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import safetensors.numpy

from followlab.core.errors import InputError, Unsupported
from followlab.pareto import stored
from followlab.pareto.analysis import Analysis
from followlab.pareto.front.surface import Surface
from followlab.pareto.risk.spacing import SpacingModel
from followlab.pareto.settings import OBJECTIVES, ParetoSettings
from followlab.pareto.study import analyse
from tests.pareto.traffic import QUICK, table, track, trio, trios

SETTINGS = ParetoSettings(**QUICK)


@pytest.fixture(scope="module")
def tracks():
    rows = trios()
    return rows.assign(context=np.where(rows["scene"] < "s4", "town", "motorway"))


@pytest.fixture(scope="module")
def fitted(tracks):
    return analyse(tracks, settings=SETTINGS)


def test_shuffling_the_rows_changes_nothing(tracks, fitted):
    analysis, scored = analyse(tracks.sample(frac=1, random_state=0), settings=SETTINGS)
    assert analysis.to_bytes() == fitted[0].to_bytes()
    pd.testing.assert_frame_equal(scored.objectives, fitted[1].objectives, check_exact=True)


def test_a_planted_near_collision_has_the_worst_safety_at_that_very_timestep(tracks):
    ego = tracks[(tracks["scene"] == "s5") & (tracks["track"] == "av")]
    frames = np.arange(50, 91)
    crossing = track(
        "crossing", np.full(41, ego["x"].iloc[70] + 0.5), frames - 70.0, scene="s5", first_frame=50
    )
    _, scored = analyse(pd.concat([tracks, crossing]).assign(context="one"), settings=SETTINGS)
    egos = scored.objectives.query("role == 'ego'")
    assert egos.loc[egos["safety"] == 0, ["scene", "time"]].to_numpy().tolist() == [["s5", 7.0]]


def test_a_saved_analysis_gives_a_scene_the_scores_it_had_in_the_fit(tracks, fitted, tmp_path):
    analysis, scored = fitted
    (tmp_path / "saved").write_bytes(analysis.to_bytes())
    again = Analysis.load(tmp_path / "saved").score(tracks[tracks["scene"] == "s7"]).objectives
    before = scored.objectives.query("scene == 's7' and role == 'ego'")
    columns = [*OBJECTIVES, "headroom_safety", "time"]
    assert again[columns].to_numpy() == pytest.approx(before[columns].to_numpy(), abs=1e-4)


def test_new_tracks_need_a_known_context(fitted):
    with pytest.raises(InputError, match="no context 'all'.*motorway"):
        fitted[0].score(trio())
    assert len(fitted[0].score(trio(), context="town").objectives) == 300
    with pytest.raises(InputError, match="lack heading"):
        fitted[0].score(trio().drop(columns="heading"))


def test_a_saved_file_never_chooses_the_code_to_run(fitted):
    settings = ParetoSettings(metrics={"mine": {"function": "somewhere:mine"}})
    analysis = fitted[0].model_copy(update={"settings": settings})
    with pytest.raises(InputError, match="functions="):
        analysis.score(trio(), context="town")
    scored = analysis.score(trio(), context="town", functions={"mine": lambda steps, pairs: steps["time"]})
    assert scored.metrics["mine"].equals(scored.metrics["time"])


def test_damaged_and_newer_files_are_refused(fitted, monkeypatch):
    with pytest.raises(InputError, match="damaged"):
        Analysis.load(fitted[0].to_bytes()[:-9])
    with monkeypatch.context() as patch:
        patch.setattr(stored, "FILE", replace(stored.FILE, version=9))
        newer = fitted[0].to_bytes()
    with pytest.raises(InputError, match="version 9"):
        Analysis.load(newer)


def test_a_part_in_format_1_loads():
    text = b'{"format": 1, "fields": {"points": {"$tensor": "0"}, "note": "flat"}}'
    saved = safetensors.numpy.save({"0": np.eye(3), "json": np.frombuffer(text, np.uint8)})
    surface = Surface.from_bytes(saved)
    assert np.array_equal(surface.points, np.eye(3)) and surface.note == "flat"


def test_the_spacing_model_loads_under_its_names_in_format_1(fitted):
    spacing = fitted[0].spacing
    old = spacing.model_dump()
    old["log_spread"], encoder = old.pop("log_std"), old["encoder"]
    encoder["centre"], encoder["spread"] = encoder.pop("mean"), encoder.pop("std")
    assert SpacingModel.model_validate(old).to_bytes() == spacing.to_bytes()


def test_a_leader_alone_scores_as_the_same_two_cars_do_as_tracks(fitted):
    time = np.arange(40) / 10
    ego = track("av", 12 * time - 0.15 * time**2, leader="ahead", automated="yes", road="unseen")
    objectives = {"efficiency": ["headway"]}
    analysis = fitted[0].model_copy(update={"settings": ParetoSettings(objectives=objectives)})
    scored = analysis.score(table(ego, track("ahead", 27 + 10 * time, road="unseen")), context="town")
    columns = ["gap", "speed", "leader_speed", "acceleration", "jerk"]
    alone = analysis.score_following(*scored.metrics[columns].to_numpy().T, context="town")
    assert alone.objectives[8:-8] == pytest.approx(
        scored.objectives[list(OBJECTIVES)].to_numpy()[8:-8], abs=1e-4
    )
    assert alone.headroom[8:-8] == pytest.approx(
        scored.objectives.filter(like="headroom").to_numpy()[8:-8], abs=1e-4
    )


def test_a_leader_alone_keeps_the_shape_and_stays_in_range_at_extremes(fitted):
    gap, speed = np.meshgrid([-9.0, 5, 30, 500], [0.0, 10, 60])
    objectives, headroom = fitted[0].score_following(gap, speed, 10, -20, 50)
    assert objectives.shape == headroom.shape == (3, 4, 3)
    assert ((objectives >= 0) & (objectives + headroom <= 1)).all()
    assert (np.diff(objectives[..., 0]) >= 0).all() and (np.diff(objectives[..., 1]) <= 0).all()
    assert (objectives[..., 2] == 0).all()


def test_two_steady_cars_give_stated_fallbacks_and_no_nan():
    time = np.arange(50) / 10
    cars = table(track("ahead", 10 * time + 20), track("av", 10 * time, leader="ahead", automated="yes"))
    analysis, scored = analyse(cars, settings=SETTINGS)
    assert scored.objectives.notna().all(axis=None)
    assert all([analysis.spacing.note, analysis.tail.note, analysis.delay.note, analysis.surface.note])


def test_an_ego_alone_on_the_road_is_unsupported():
    with pytest.raises(Unsupported, match="No other road user"):
        analyse(table(track("av", np.arange(50.0), automated="yes")))

import numpy as np
import pandas as pd
import pytest

from followlab.sources.platoon_speeds import speeds_along_line

TIME = np.arange(1500) / 10


def on_a_ring(track, radius, behind_s):
    angle = 0.15 * (TIME - behind_s)
    return pd.DataFrame(
        {"track": track, "time": TIME, "x": radius * np.cos(angle), "y": radius * np.sin(angle)}
    )


def test_a_car_that_keeps_pace_on_the_inside_of_a_bend_has_its_leaders_speed():
    rows = pd.concat([on_a_ring(1, 100, 0), on_a_ring(2, 97, 2)], ignore_index=True)
    speeds = speeds_along_line(rows).reshape(2, -1)
    assert speeds[:, 60:-20] == pytest.approx(15, abs=0.02)  # over three laps; 14.55 on its own line


def test_a_car_away_from_the_line_keeps_its_own_speed():
    rows = pd.concat([on_a_ring(1, 100, 0), on_a_ring(2, 85, 2)], ignore_index=True)
    assert speeds_along_line(rows)[1520:-20] == pytest.approx(12.75, abs=0.01)


def test_empty_rows_get_no_speed_and_a_standing_platoon_gets_zero():
    rows = on_a_ring(1, 0, 0)
    rows.loc[100:104, "x"] = np.nan
    np.testing.assert_array_equal(speeds_along_line(rows), rows["x"] * 0)
    assert np.isnan(speeds_along_line(rows[100:110])).all()

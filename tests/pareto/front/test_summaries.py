import numpy as np
import pandas as pd
import pytest

from followlab.core.bootstrap import draw_counts
from followlab.pareto.front.dominance import front_of, on_front, place
from followlab.pareto.front.summaries import (
    _resampled_fronts,
    compare_drivers,
    describe_front,
    vehicle_headroom,
)
from followlab.pareto.settings import OBJECTIVES, ParetoSettings


def drivers(vehicles, seed=0, shift=0.0, driver="av"):
    """Vehicles that differ from each other far more than from one step to the next."""
    random = np.random.default_rng(seed)
    points = random.normal(0.5 + shift, 0.1, (vehicles, 3)).repeat(30, axis=0) + random.normal(
        0, 0.01, (30 * vehicles, 3)
    )
    table = pd.DataFrame(points, columns=OBJECTIVES)
    return table.assign(scene=driver, ego=table.index // 30, time=table.index % 30, role="ego", driver=driver)


def placed(table):
    return place(table, front_of(table))


def test_intervals_are_as_wide_as_the_number_of_vehicles_warrants():
    objectives = placed(drivers(100))
    table, figures = describe_front(objectives, 200, 0)
    assert table[list(OBJECTIVES)].to_numpy() == pytest.approx(
        objectives.groupby("on_front")[list(OBJECTIVES)].mean().to_numpy()
    )
    assert table["safety_high"][0] - table["safety_low"][0] == pytest.approx(2 * 1.96 * 0.1 / 10, rel=0.25)
    assert figures["size_low"] < figures["size"] == vehicle_headroom(objectives)["steps_on_front"].sum()


def test_the_shortcuts_equal_resampling_the_rows_themselves():
    points, vehicles = drivers(8)[list(OBJECTIVES)].to_numpy(), np.arange(240) // 30
    counts = draw_counts(8, 5, 0)
    sizes, means = _resampled_fronts(points, vehicles, counts)
    for drawn, size, mean in zip(counts, sizes, means, strict=True):
        sample = points.repeat(drawn[vehicles], axis=0)
        optimal = on_front(sample)
        assert size == len(np.unique(sample[optimal], axis=0))
        assert mean == pytest.approx(np.array([sample[~optimal].mean(0), sample[optimal].mean(0)]))


def test_a_few_vehicles_get_no_interval_and_no_nan():
    table, figures = describe_front(placed(drivers(2)), 50, 0)
    assert "safety_low" not in table and "size_low" not in figures and table.notna().all(axis=None)


def test_a_planted_difference_between_drivers_is_found():
    both = placed(pd.concat([drivers(60, 0, 0.2), drivers(60, 1, driver="human")], ignore_index=True))
    settings = ParetoSettings()
    metrics = (
        both[["scene", "ego", "time"]]
        .assign(**dict.fromkeys(["speed", *settings.metrics], 1.0))
        .assign(gain=np.nan)
    )
    table = compare_drivers(both, metrics, settings, 0).set_index("measure")
    assert 0.1 < table.loc["safety", "difference_low"] < 0.2 < table.loc["safety", "difference_high"] < 0.3
    assert table.loc["jerk", "difference"] == 0 and "gain" not in table.index

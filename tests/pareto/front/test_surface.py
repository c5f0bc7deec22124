import numpy as np
import pytest

from followlab.pareto.front.surface import Surface, describe_surface, hull_faces
from followlab.pareto.front.surface_fit import fit_surface, surface_grid


def dome(places, top=1.0):
    return top - 0.5 * places[:, 0] ** 2 - 0.3 * places[:, 1] ** 3


def test_a_known_surface_is_recovered_with_honest_uncertainty_and_only_where_supported():
    random = np.random.default_rng(0)
    places = random.uniform(size=(160, 2))
    places = places[places.sum(axis=1) < 1.2]
    fitted = fit_surface(np.c_[places, dome(places, 1.05) + random.normal(0, 0.01, len(places))])
    surface = Surface.from_bytes(fitted.to_bytes())
    grid = surface_grid(surface)
    drawn = grid[grid["supported"]]
    error = (drawn["interaction"] - dome(drawn.to_numpy(float), 1.05)).abs()
    assert len(drawn) > 800 and (drawn["safety"] + drawn["efficiency"]).max() < 1.2
    assert error.mean() < 0.005 and (error < 2 * drawn["sd"]).mean() > 0.85
    assert grid["sd"][~grid["supported"]].mean() > 2 * drawn["sd"].mean()
    figures = describe_surface(surface, grid)
    assert figures["overshoot_max"] == pytest.approx(0.05, abs=0.015)
    assert figures["rmse_left_out"] == pytest.approx(0.01, abs=0.003)


@pytest.mark.parametrize(
    "front",
    [
        np.array([[1.0, 0, 0.5], [0, 1, 0.2]]),
        np.c_[np.linspace(0, 1, 20), np.linspace(1, 0, 20) ** 2, np.ones(20)],
        np.c_[np.linspace(0, 1, 20), np.ones(20), np.linspace(1, 0, 20) ** 2],
    ],
)
def test_a_tiny_or_flat_front_gets_a_reason_and_no_surface(front):
    surface = fit_surface(front)
    assert "No surface" in surface.note and surface_grid(surface).empty and hull_faces(front).empty


def test_the_hull_leaves_out_inner_points():
    faces = hull_faces(np.r_[np.eye(3), [[0.6, 0.6, 0.6], [0.4, 0.4, 0.4]]])
    assert faces["face"].nunique() == 4 and 0.4 not in faces["safety"].to_numpy()

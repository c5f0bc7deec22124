"""A smooth surface through the front (a Gaussian process), and the convex hull to compare it with."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial import ConvexHull, Delaunay

from followlab.parallel.threads import one_thread
from followlab.pareto.settings import OBJECTIVES
from followlab.pareto.stored import Stored

FEWEST_POINTS = 8  # twice the number of hyperparameters
MOST_POINTS = 500  # an exact fit is cubic in them; a larger front is thinned evenly
GRID = 40
FLAT = 1e-6


class Surface(Stored):
    """Interaction given safety and efficiency. Without `parameters` there is none, and `note` says why."""

    points: np.ndarray
    parameters: dict[str, np.ndarray] = {}
    rmse_left_out: float | None = None
    note: str = ""

    def predict(self, places: np.ndarray) -> pd.DataFrame:
        """The mean `interaction` at each (safety, efficiency), its `sd`, and whether the front supports it.

        A place is supported within the front's outline, where `sd` is under half the front's own.
        """
        import torch

        centre, spread = self.points.mean(0), self.points.std(0)
        process = _process(self.points)
        with torch.no_grad():
            for name, parameter in process.named_parameters():
                parameter.copy_(torch.tensor(self.parameters[name]).reshape(parameter.shape))
            process.eval()
            parts = [process(part) for part in torch.tensor((places - centre[:2]) / spread[:2]).split(1024)]
            mean = torch.cat([part.mean for part in parts]).numpy()
            sd = torch.cat([part.variance for part in parts]).sqrt().numpy()
        inside = Delaunay(self.points[:, :2]).find_simplex(places, tol=1e-9) >= 0
        return pd.DataFrame(
            {
                "interaction": centre[2] + spread[2] * mean,
                "sd": spread[2] * sd,
                "supported": inside & (sd < 0.5),
            }
        )


def _process(points: np.ndarray) -> Any:
    import gpytorch
    import torch
    from gpytorch.constraints import Interval

    class Process(gpytorch.models.ExactGP):
        def __init__(self, standard: torch.Tensor) -> None:
            noise = gpytorch.likelihoods.GaussianLikelihood(noise_constraint=Interval(1e-4, 2.0))
            super().__init__(standard[:, :2], standard[:, 2], noise)
            # A front holds runs of one vehicle's frames; a shorter length scale would trace each run.
            rbf = gpytorch.kernels.RBFKernel(ard_num_dims=2, lengthscale_constraint=Interval(1.0, 30.0))
            self.kernel = gpytorch.kernels.ScaleKernel(rbf, outputscale_constraint=Interval(0.05, 100.0))

        def forward(self, places: torch.Tensor) -> Any:
            return gpytorch.distributions.MultivariateNormal(
                places.new_zeros(len(places)), self.kernel(places)
            )

    return Process(torch.tensor((points - points.mean(0)) / points.std(0))).double()


def _dimensions(points: np.ndarray) -> int:
    return int(np.linalg.matrix_rank(points - points.mean(0), tol=FLAT))


def fit_surface(front: np.ndarray) -> Surface:
    """Fit by maximum marginal likelihood to the front's distinct points."""
    import gpytorch
    import torch
    from scipy.optimize import minimize
    from torch.nn.utils import parameters_to_vector, vector_to_parameters

    if len(front) < FEWEST_POINTS:
        note = f"No surface is fitted: it needs {FEWEST_POINTS} distinct front points, not {len(front)}."
        return Surface(points=front, note=note)
    if _dimensions(front[:, :2]) < 2 or _dimensions(front[:, 2:]) < 1:
        return Surface(
            points=front, note="No surface is fitted: the front does not vary in all three objectives."
        )
    points = front[np.linspace(0, len(front) - 1, min(len(front), MOST_POINTS)).round().astype(int)]
    process = _process(points)
    process.initialize(
        **{"kernel.base_kernel.lengthscale": 1.5, "kernel.outputscale": 1.0, "likelihood.noise": 0.2}
    )
    evidence = gpytorch.mlls.ExactMarginalLogLikelihood(process.likelihood, process)
    parameters = list(process.parameters())

    def cost(values: np.ndarray) -> tuple[float, np.ndarray]:
        vector_to_parameters(torch.tensor(values), parameters)
        value = -evidence(process(*process.train_inputs), process.train_targets)
        return value.item(), parameters_to_vector(torch.autograd.grad(value, parameters)).numpy()

    with one_thread():
        start = parameters_to_vector(parameters).detach().numpy()
        cost(minimize(cost, start, jac=True, method="L-BFGS-B", options={"maxiter": 60}).x)  # leaves the best
    with torch.no_grad():
        precision = process.likelihood(process(*process.train_inputs)).covariance_matrix.inverse()
        left_out_errors = precision @ process.train_targets / precision.diagonal()
    return Surface(
        points=points,
        parameters={name: value.detach().numpy() for name, value in process.named_parameters()},
        rmse_left_out=float(left_out_errors.square().mean().sqrt()) * points[:, 2].std(),
    )


def surface_grid(surface: Surface) -> pd.DataFrame:
    """The surface on a grid over the front's extent; no rows if there is no surface."""
    if not surface.parameters:
        return pd.DataFrame(columns=[*OBJECTIVES, "sd", "supported"])
    axes = np.linspace(surface.points.min(0), surface.points.max(0), GRID).T
    places = pd.MultiIndex.from_product(axes[:2], names=OBJECTIVES[:2]).to_frame(index=False)
    return places.join(surface.predict(places.to_numpy()))


def describe_surface(surface: Surface, grid: pd.DataFrame) -> dict[str, float]:
    """The fit's error, and how far the supported part of the grid overshoots the best possible score of 1."""
    if not grid["supported"].any():
        return {}
    excess = grid["interaction"][grid["supported"]].to_numpy() - 1
    over = excess[excess > 0]
    return {
        "points": len(surface.points),
        "rmse_left_out": surface.rmse_left_out or 0.0,
        "front_sd": surface.points[:, 2].std(),
        "supported_share": grid["supported"].mean(),
        "overshoot_share": len(over) / len(excess),
        "overshoot_max": over.max(initial=0),
        "overshoot_mean": over.sum() / max(len(over), 1),
    }


def hull_faces(front: np.ndarray) -> pd.DataFrame:
    """Three rows, its corners, for each triangle of the front's convex hull; none if the front is flat."""
    corners = front[ConvexHull(front).simplices.ravel()] if _dimensions(front) == 3 else np.empty((0, 3))
    return pd.DataFrame(corners, columns=list(OBJECTIVES)).assign(face=np.arange(len(corners)) // 3)

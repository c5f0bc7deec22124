"""The Gaussian process behind a surface: its fit and its predictions."""

import gpytorch
import numpy as np
import pandas as pd
import torch
from gpytorch.constraints import Interval
from gpytorch.distributions import MultivariateNormal
from scipy.optimize import minimize
from scipy.spatial import Delaunay
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from followlab.parallel.threads import one_thread
from followlab.pareto.front.surface import Surface, dimensions
from followlab.pareto.settings import OBJECTIVES

FEWEST_POINTS = 8  # twice the number of hyperparameters
MOST_POINTS = 500  # an exact fit is cubic in them; a larger front is thinned evenly
GRID = 40


class _Process(gpytorch.models.ExactGP):
    def __init__(self, points: np.ndarray) -> None:
        standard = torch.tensor((points - points.mean(0)) / points.std(0))
        noise = gpytorch.likelihoods.GaussianLikelihood(noise_constraint=Interval(1e-4, 2.0))
        super().__init__(standard[:, :2], standard[:, 2], noise)
        # A front holds runs of one vehicle's frames; a shorter length scale would trace each run.
        rbf = gpytorch.kernels.RBFKernel(ard_num_dims=2, lengthscale_constraint=Interval(1.0, 30.0))
        self.kernel = gpytorch.kernels.ScaleKernel(rbf, outputscale_constraint=Interval(0.05, 100.0))

    def forward(self, places: torch.Tensor) -> MultivariateNormal:
        return MultivariateNormal(places.new_zeros(len(places)), self.kernel(places))


def fit_surface(front: np.ndarray) -> Surface:
    """Fit by maximum marginal likelihood to the front's distinct points."""
    if len(front) < FEWEST_POINTS:
        note = f"No surface is fitted: it needs {FEWEST_POINTS} distinct front points, not {len(front)}."
        return Surface(points=front, note=note)
    if dimensions(front[:, :2]) < 2 or dimensions(front[:, 2:]) < 1:
        return Surface(
            points=front, note="No surface is fitted: the front does not vary in all three objectives."
        )
    points = front[np.linspace(0, len(front) - 1, min(len(front), MOST_POINTS)).round().astype(int)]
    process = _Process(points).double()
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


def predict(surface: Surface, places: np.ndarray) -> pd.DataFrame:
    """The mean `interaction` at each (safety, efficiency), its `sd`, and whether the front supports it.

    A place is supported within the front's outline, where `sd` is under half the front's own.
    """
    offset, scale = surface.points.mean(0), surface.points.std(0)
    process = _Process(surface.points).double().eval()
    with torch.no_grad():
        for name, parameter in process.named_parameters():
            parameter.copy_(torch.tensor(surface.parameters[name]).reshape(parameter.shape))
        parts = [process(part) for part in torch.tensor((places - offset[:2]) / scale[:2]).split(1024)]
        mean = torch.cat([part.mean for part in parts]).numpy()
        sd = torch.cat([part.variance for part in parts]).sqrt().numpy()
    inside = Delaunay(surface.points[:, :2]).find_simplex(places, tol=1e-9) >= 0
    return pd.DataFrame(
        {"interaction": offset[2] + scale[2] * mean, "sd": scale[2] * sd, "supported": inside & (sd < 0.5)}
    )


def surface_grid(surface: Surface) -> pd.DataFrame:
    """The surface on a grid over the front's extent; no rows if there is no surface."""
    if not surface.parameters:
        return pd.DataFrame(columns=[*OBJECTIVES, "sd", "supported"])
    axes = np.linspace(surface.points.min(0), surface.points.max(0), GRID).T
    places = pd.MultiIndex.from_product(axes[:2], names=OBJECTIVES[:2]).to_frame(index=False)
    return places.join(predict(surface, places.to_numpy()))

"""Differential evolution."""

from collections.abc import Callable

import numpy as np

POPULATION = 64
CROSSOVER = 0.9
CONVERGED = 1e-4  # relative spread of the population's errors


def evolve(
    cost: Callable[[np.ndarray], np.ndarray], problems: int, bounds: np.ndarray, generations: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Current-to-best evolution of many problems at once, which scipy's cannot do.

    Returns the best parameters of each, and its least cost after each generation.
    """
    rng = np.random.default_rng(seed)
    low, high = bounds.T
    each = np.arange(problems)
    population = np.tile(rng.uniform(low, high, (POPULATION, len(low))), (problems, 1, 1))
    costs = cost(population)
    history = []
    for _ in range(generations):
        elite = population[each[:, None], costs.argsort(1)[:, rng.integers(POPULATION // 8, size=POPULATION)]]
        difference = population[:, rng.permutation(POPULATION)] - population[:, rng.permutation(POPULATION)]
        crossed = rng.random((POPULATION, len(low))) < CROSSOVER
        trial = population + crossed * rng.uniform(0.4, 1, (POPULATION, 1)) * (
            elite - population + difference
        )
        # Halfway to a bound at most, or the population would stick to it.
        trial = trial.clip((population + low) / 2, (population + high) / 2)
        trial_costs = cost(trial)
        population = np.where((trial_costs < costs)[..., None], trial, population)
        costs = np.fmin(trial_costs, costs)
        history.append(costs.min(1))
        if (costs.max(1) <= history[-1] * (1 + CONVERGED)).all():
            break
    return population[each, costs.argmin(1)], np.array(history)

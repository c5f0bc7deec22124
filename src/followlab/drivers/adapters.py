"""A policy for the Gymnasium environment as a driver."""

import copy
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from followlab.core.errors import InputError
from followlab.core.imports import imported
from followlab.drivers import stable_baselines
from followlab.drivers.base import Driver, Model
from followlab.drivers.graph import Graph
from followlab.simulation.spaces import ACTION_UNIT, EXAMPLES, observe


def as_driver(policy: Any, /, *, vectorized: bool = False, **settings: Any) -> Driver:
    """A policy for `followlab/CarFollowing-v0` as a `Driver`. Also a decorator for a function.

    The observation is the gap, speed and closing speed, and the action the acceleration in units of 8 m/s².

    Args:
        policy: A stable-baselines3 model, whose deterministic action is copied with any `VecNormalize`; a
            torch module from (vehicles, 3) observations to one action each; or a function of one observation,
            a NumPy array.
        vectorized: The function takes the (vehicles, 3) observations at once, which is much quicker.
        **settings: Further arguments of the function.

    Returns:
        The driver. One that is a driver already is returned as it is, or with the new settings.
    """
    if isinstance(policy, FunctionDriver):
        again = FunctionDriver(policy.function, vectorized or policy.vectorized, policy.arguments | settings)
        again.learned_from = policy.learned_from
        return again
    if settings and (isinstance(policy, nn.Module) or stable_baselines.made(policy)):
        raise InputError(f"A {type(policy).__name__} is built already, so it takes no `{min(settings)}`.")
    if isinstance(policy, Driver):
        return policy
    if stable_baselines.made(policy):
        driver = ModuleDriver(stable_baselines.actor_of(policy))
        driver.learned_from = stable_baselines.learned_from(policy)
        return driver
    if isinstance(policy, nn.Module):
        return ModuleDriver(policy)
    if callable(policy) and not isinstance(policy, type):
        return FunctionDriver(policy, vectorized, settings)
    raise InputError(
        f"A {type(policy).__name__} cannot drive. A model must give a followlab Driver, "
        "a stable-baselines3 model, a torch module, or a function of the observation."
    )


class PolicyDriver(Driver):
    def accelerate(self, gap: Tensor, speed: Tensor, leader_speed: Tensor) -> Tensor:
        action = self.act(torch.stack(observe(gap, speed, leader_speed), dim=-1))
        if not isinstance(action, Tensor) or action.shape not in (gap.shape, (*gap.shape, 1)):
            found = f"shape {tuple(action.shape)}" if isinstance(action, Tensor) else type(action).__name__
            raise InputError(f"A policy must give one action for each of {len(gap)} vehicles, not a {found}.")
        return action.flatten() * ACTION_UNIT

    def act(self, observations: Tensor) -> Tensor:
        raise NotImplementedError


class ModuleDriver(PolicyDriver):
    """Shares the module's weights."""

    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module = module

    def act(self, observations: Tensor) -> Tensor:
        return self.module(observations)

    def portable(self) -> Model:
        examples = torch.tensor(EXAMPLES)
        try:
            module = copy.deepcopy(self.module).cpu().eval()
            graph = Graph.trace(module, examples[:2])
            torch.testing.assert_close(graph(examples), module(examples), rtol=1e-4, atol=1e-4)
        except Exception as error:  # a user's module may do anything
            reason = str(error).strip().partition("\n")[0]
            raise InputError(
                f"This {type(self.module).__name__} cannot be saved as a graph: {reason}\n"
                "Let its forward be tensor arithmetic alone, with no `if` on a tensor, no NumPy, no "
                "torch.distributions, and `x.shape[0]` for `len(x)`. Or write it as a subclass of "
                "followlab.Driver; see docs/python.md."
            ) from error
        driver = GraphDriver(**graph.description)
        driver.module.load_state_dict(graph.state_dict())
        return driver


class GraphDriver(PolicyDriver):
    """A saved `ModuleDriver`, which needs none of the module's code."""

    def __init__(self, nodes: list[list], weights: dict[str, list]) -> None:
        super().__init__(nodes=nodes, weights=weights)
        self.module = Graph(nodes, weights)

    def act(self, observations: Tensor) -> Tensor:
        return self.module(observations)


class FunctionDriver(PolicyDriver):
    def __init__(self, function: Callable[..., Any], vectorized: bool, settings: dict[str, Any]) -> None:
        super().__init__(**settings)
        self.function, self.vectorized = function, vectorized

    def act(self, observations: Tensor) -> Tensor:
        if torch.jit.is_tracing():
            raise InputError("a Python function has no graph; write the policy as a torch module")
        rows = observations.detach().numpy()
        if self.vectorized:
            actions = self.function(rows, **self.arguments)
        else:
            actions = [np.ravel(self.function(row, **self.arguments)) for row in rows]
        if (actions := np.asarray(actions)).dtype.kind not in "fiu":
            raise InputError(f"A policy must give a number as its action, not {actions.flat[0]!r}.")
        return torch.from_numpy(actions.astype(np.float32))

    def portable(self) -> Model:
        module = getattr(self.function, "__module__", None) or ""
        for name, value in getattr(sys.modules.get(module), "__dict__", {}).items():
            if isinstance(value, FunctionDriver) and value.function is self.function:
                return NamedFunctionDriver(f"{module}:{name}", self.vectorized, self.arguments)
        raise InputError(
            "A file holds no code, so a function is saved by its name. Define it at the top level of a "
            "module under `@followlab.as_driver`, and pass what it has learned as settings: "
            "`as_driver(my_policy, headway=1.4)`."
        )


class NamedFunctionDriver(PolicyDriver):
    """A saved `FunctionDriver`. It can name only a function that its user has made a driver."""

    def __init__(self, name: str, vectorized: bool, settings: dict[str, Any]) -> None:
        super().__init__(name=name, vectorized=vectorized, settings=settings)
        if not isinstance(found := imported(name), FunctionDriver):
            module, _, function = name.partition(":")
            raise InputError(
                f"The saved model is the function {function}; import {module}, which must define it under "
                "`@followlab.as_driver`, before loading."
            )
        self.driver = FunctionDriver(found.function, vectorized, settings)

    def act(self, observations: Tensor) -> Tensor:
        return self.driver.act(observations)

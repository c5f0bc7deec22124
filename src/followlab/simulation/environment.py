"""`followlab/CarFollowing-v0`: the simulator as a Gymnasium environment, single and vectorised."""

from typing import Any

import gymnasium
import numpy as np
import pandas as pd
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from followlab.core.errors import InputError
from followlab.simulation import spaces
from followlab.simulation.batch import EventSet
from followlab.simulation.episodes import Episodes

Info = dict[str, Any]


class CarFollowingEnv(gymnasium.Env[np.ndarray, np.ndarray]):
    """One follower behind a recorded leader.

    The observation is the gap (m), speed and closing speed (m/s). The action, from -1 to 1, is the
    acceleration in units of 8 m/s²; the simulator allows at most 4 m/s². A crash terminates an episode, and
    the end of its window or event truncates it. `reset(options={"event": name})` drives that whole event.

    Args:
        events: A table of events, or those of a learner's task. By default the simulated demo's.
        render_mode: None; the environment draws nothing.
        **settings: `split` names the events to drive, by default those marked `train` or not marked. An
            episode lasts at most `window_s` (20) from a random start; None drives whole events. An action is
            held for `hold_s` (0.1). `reward` is PPO's, or a dict of its weights, or a function of an
            `Outcome` of arrays. PPO's reward charges a crash as if it lasted for ever, at the learner's
            `discount` (0.99). `check_units=False` skips the checks of units.
    """

    def __init__(
        self, events: pd.DataFrame | EventSet | None = None, render_mode: None = None, **settings: Any
    ) -> None:
        _refuse_rendering(render_mode)
        self._episodes = Episodes(1, events, **settings)
        self.driven_events = self._episodes.events
        self.observation_space, self.action_space = spaces.observation_space(), spaces.action_space()

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[np.ndarray, Info]:
        super().reset(seed=seed)
        self._episodes.start(np.ones(1, bool), self.np_random, _options(options, "event").get("event"))
        return self._episodes.observation()[0], self._info()

    def step(self, action: np.ndarray) -> tuple[np.ndarray, float, bool, bool, Info]:
        if self._episodes.over[0]:
            raise ResetNeeded("No episode is under way: call reset().")
        reward, terminated, truncated = (values.item() for values in self._episodes.advance(action))
        return self._episodes.observation()[0], reward, terminated, truncated, self._info()

    def _info(self) -> Info:
        return {name: values.item() for name, values in self._episodes.info().items()}


class CarFollowingVectorEnv(VectorEnv):
    """`num_envs` of `CarFollowingEnv` in one batch, with its other arguments.

    An episode that has ended starts anew at the next step, or at once by the option `reset_mask` of `reset`.
    """

    def __init__(
        self,
        num_envs: int = 1,
        events: pd.DataFrame | EventSet | None = None,
        render_mode: None = None,
        **settings: Any,
    ) -> None:
        _refuse_rendering(render_mode)
        self.metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}
        self.num_envs, self._episodes, self._begun = num_envs, Episodes(num_envs, events, **settings), False
        self.driven_events = self._episodes.events
        self.single_observation_space = spaces.observation_space()
        self.single_action_space = spaces.action_space()
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[np.ndarray, Info]:
        super().reset(seed=seed)
        options = _options(options, "event", "reset_mask")
        which = np.asarray(options.get("reset_mask", np.ones(self.num_envs)), bool)
        self._episodes.start(which, self.np_random, options.get("event"))
        self._begun |= bool(which.all())
        return self._episodes.observation(), self._info()

    def step(self, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, Info]:
        if not self._begun:
            raise ResetNeeded("No episode is under way: call reset().")
        ended = self._episodes.over
        reward, terminated, truncated = self._episodes.advance(actions)
        if ended.any():
            self._episodes.start(ended, self.np_random)
            reward[ended], terminated[ended], truncated[ended] = 0, False, False
        return self._episodes.observation(), reward, terminated, truncated, self._info()

    def _info(self) -> Info:
        info = self._episodes.info()
        return info | {f"_{name}": np.ones(self.num_envs, bool) for name in info}  # Gymnasium's masks


def _refuse_rendering(render_mode: object) -> None:
    if render_mode is not None:  # stable-baselines3 asks for pictures, and does without after a TypeError
        raise TypeError("This environment draws nothing, so render_mode must be None.")


def _options(options: Info | None, *known: str) -> Info:
    if unknown := (options or {}).keys() - known:
        raise InputError(f"reset() has no option '{min(unknown)}'. It takes {' and '.join(known)}.")
    return options or {}

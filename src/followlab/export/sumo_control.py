"""Lets any driver choose the speeds of vehicles in a running SUMO."""

from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor

from followlab.core.errors import InputError
from followlab.core.units import DT
from followlab.export.extras import require
from followlab.simulation.batch import History, steps_in
from followlab.simulation.convoy import FREE_GAP
from followlab.simulation.kinematics import step
from followlab.simulation.rollout import Follower, evaluating

# SUMO's speed modes. Neither applies the vehicle type's limits on acceleration: the driver has its own.
GUARDED = 0b0011001  # keeps to a safe speed, the speed limit, right of way and red lights
UNGUARDED = 0b1100000
FOLLOWING_M = 120.0  # a first gap beyond this says nothing of the gap that a driver likes
ROUNDING = 1e-4  # m/s

State = tuple[float, float, float]  # gap, speed, leader speed


@dataclass
class _Vehicle:
    warmup_states: list[State] = field(default_factory=list)
    memory: Tensor | None = None
    commanded: float | None = None  # the speed last asked for


class SumoControl:
    """Call `take` once for each vehicle, and `act` before every simulation step.

    `sumo` is `libsumo` (the default), `traci`, or a TraCI connection. For its first `warmup_s` a vehicle
    drives as SUMO would drive it, while the driver watches. With `guarded`, SUMO may still lower a speed.
    """

    def __init__(
        self, driver: Follower, sumo: Any = None, *, warmup_s: float = 0.0, guarded: bool = True
    ) -> None:
        if sumo is None:
            require("sumo")
            import libsumo

            sumo = libsumo
        if abs((step_s := sumo.simulation.getDeltaT()) - DT) > 1e-9:
            raise InputError(
                f"Drivers act every {DT:g} s, but SUMO's step is {step_s:g} s. "
                f"Start it with --step-length {DT:g} --step-method.ballistic."
            )
        self.driver, self.vehicles = driver, sumo.vehicle
        self.warmup, self.guarded = steps_in(warmup_s), guarded
        self.controlled: dict[str, _Vehicle] = {}
        self.overruled = 0  # vehicle-steps in which SUMO went slower than the driver asked

    def take(self, vehicle: str) -> None:
        """Hand over a vehicle that has departed. It is let go when it leaves the network."""
        if vehicle not in self.vehicles.getIDList():
            raise InputError(f"No vehicle '{vehicle}' is on the road. Take it once it has departed.")
        self.controlled.setdefault(vehicle, _Vehicle())

    def act(self) -> None:
        """Set every taken vehicle's speed for the coming step, in one batch."""
        with evaluating(self.driver):
            self._act()

    def _act(self) -> None:
        for vehicle in self.controlled.keys() - set(self.vehicles.getLoadedIDList()):
            del self.controlled[vehicle]
        on_road = set(self.vehicles.getIDList())  # a teleporting vehicle is not, and stays under control
        states = {vehicle: self._observe(vehicle) for vehicle in self.controlled if vehicle in on_road}
        self._warm_up(states)
        driven = {name: memory for name in states if (memory := self.controlled[name].memory) is not None}
        if not driven:
            return
        gap, speed, leader_speed = torch.tensor([states[name] for name in driven]).T.contiguous()
        action, memory = self.driver.forward(gap, speed, leader_speed, torch.stack(list(driven.values())))
        next_speeds = step(gap, speed, action, 0.0, DT)[1].tolist()
        for name, own_memory, next_speed in zip(driven, memory, next_speeds, strict=True):
            own = self.controlled[name]
            self.overruled += own.commanded is not None and states[name][1] < own.commanded - ROUNDING
            own.memory, own.commanded = own_memory, next_speed
            self.vehicles.setSpeed(name, next_speed)

    def _observe(self, vehicle: str) -> State:
        speed = self.vehicles.getSpeed(vehicle)
        leader, distance = self.vehicles.getLeader(vehicle, FREE_GAP) or ("", 0.0)
        gap = distance + self.vehicles.getMinGap(vehicle)  # SUMO leaves minGap out of the distance
        if not leader or gap >= FREE_GAP:
            return FREE_GAP, speed, speed
        return gap, speed, self.vehicles.getSpeed(leader)

    def _warm_up(self, states: dict[str, State]) -> None:
        """Note the warm-up of each vehicle that is still in it, and start those that are through."""
        for vehicle, (gap, speed, leader_speed) in states.items():
            own = self.controlled[vehicle]
            if own.memory is not None:
                continue
            if gap > FOLLOWING_M:
                gap = self.vehicles.getMinGap(vehicle) + self.vehicles.getTau(vehicle) * speed
                leader_speed = speed
            own.warmup_states.append((gap, speed, leader_speed))
            if len(own.warmup_states) > self.warmup:
                gaps, speeds, leader_speeds = torch.tensor(own.warmup_states).T.unsqueeze(-1)
                own.memory = self.driver.begin(History(gaps, speeds, leader_speeds))[0]
                self._hand_over(vehicle)

    def _hand_over(self, vehicle: str) -> None:
        """Shrink SUMO's own idea of a safe gap to a last resort, or it would do the following itself."""
        self.vehicles.setSpeedMode(vehicle, GUARDED if self.guarded else UNGUARDED)
        self.vehicles.setMinGap(vehicle, 0.0)
        self.vehicles.setTau(vehicle, DT)

"""The trainer of a stochastic policy, which learns from its own rollouts."""

from followlab.drivers.policy import Policy
from followlab.learning.rl.experience import Experience, explore
from followlab.learning.rl.settings import PolicySettings
from followlab.learning.task import Task
from followlab.learning.trainer import Trainer, fit_scaler
from followlab.simulation.batch import steps_in


class PolicyTrainer(Trainer):
    def __init__(self, task: Task, settings: PolicySettings, policy: Policy) -> None:
        fit_scaler(policy.scaler, task.train)
        super().__init__(task, settings, policy)
        self.policy, self.action_repeat = policy, steps_in(settings.hold_s)

    def explore(self, copies: int = 1, jitter: float = 0.0) -> Experience:
        """One round of driving, with `copies` rollouts of each window."""
        windows = self.sample(hold=self.action_repeat, copies=copies)
        return explore(self.policy, windows, jitter * self.regularisation_warmup)

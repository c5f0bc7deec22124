"""Group relative policy optimisation (Liu and He's eq. 5): no critic; rollouts of one window are compared."""

from torch import Tensor

from followlab.learning.rl.clipped import discounted_sums, improve, start_course
from followlab.learning.rl.rewards import reward_of
from followlab.learning.settings import GRPOSettings
from followlab.learning.task import Task, Trained


def group_relative_advantage(reward: Tensor, alive: Tensor, discount: float, group_size: int) -> Tensor:
    """The return to go, less its mean over the group's rollouts that are still driving at that step."""
    returns = discounted_sums(reward, alive, discount).unflatten(1, (-1, group_size))
    driving = alive.unflatten(1, (-1, group_size)).sum(-1, keepdim=True).clamp(min=1)
    return (returns - returns.sum(-1, keepdim=True) / driving).flatten(1) * alive


def learn(task: Task, settings: GRPOSettings) -> Trained:
    course, policy = start_course(task, settings)
    optimiser = course.optimiser(policy, settings.learning_rate, settings.weight_decay)
    for _ in course.rounds():
        experience = course.explore(copies=settings.group_size)
        reward = reward_of(experience, settings.reward, settings.discount, task.surface)
        advantage = group_relative_advantage(reward, experience.alive, settings.discount, settings.group_size)
        improve(policy, optimiser, experience, advantage, settings, settings.kl_weight)
    # A checkpoint chosen by gap error would undo the trade-off that the Pareto term asks for.
    return course.result(choose=task.surface is None)

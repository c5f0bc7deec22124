"""Trains an LSTM through the rollout, on the relative gap error of Wen et al.'s eq. 6."""

from followlab.drivers.lstm import LSTMDriver
from followlab.learning.course import Course, fit_scaler
from followlab.learning.settings import LSTMSettings
from followlab.learning.task import Task, Trained
from followlab.simulation.rollout import rollout

SMALLEST_DIVISOR = 10.0  # m; or a few steps in a queue would outweigh all others


def learn(task: Task, settings: LSTMSettings) -> Trained:
    driver = LSTMDriver(settings.width)
    fit_scaler(driver.scaler, task.train)
    course = Course(task, settings, driver)
    optimiser = course.optimiser(driver, settings.learning_rate)
    for _ in course.rounds():
        windows = course.sample(warmup=task.warmup)
        relative = (rollout(driver, windows).gap - windows.gap) / windows.gap.clamp(min=SMALLEST_DIVISOR)
        optimiser.descend(relative[windows.recorded].square().mean(), largest_norm=0.3)
    return course.result()

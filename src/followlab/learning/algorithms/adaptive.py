"""Trains the adaptive driver by back-propagation through the simulator, then fits its population."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field, NonNegativeFloat, PositiveFloat

from followlab.core.settings import Batch, Few, Repeats
from followlab.learning.algorithm import Algorithm, Output, Step, SumoExport
from followlab.learning.settings import NeuralSettings, Seconds
from followlab.learning.task import Task, Trained

HUBER_DELTA = 8.0  # m; beyond it an error counts linearly, so a driver who simply left teaches little


class AdaptiveSettings(NeuralSettings):
    BATCH_FACTORS = ("windows", "members", "width")

    pool_styles: bool = False  # a style's driver also learns from the other events
    members: Annotated[int, Field(ge=1, le=64)] = 4
    windows: Batch = 64  # for each member
    window_s: Seconds = 30.0
    checks: Few = 5
    rounds: Repeats = 100
    learning_rate: PositiveFloat = 1e-2
    weight_decay: NonNegativeFloat = 0.1
    hold_s: Seconds = 0.5
    correction: NonNegativeFloat = 0.5  # bound of the learned correction, m/s²
    every_window: bool = True

    @property
    def pools_groups(self) -> bool:
        return self.pool_styles


def learn(task: Task, settings: AdaptiveSettings) -> Trained:
    import torch
    from torch.nn.functional import huber_loss

    from followlab.drivers.adaptive import AdaptiveDriver
    from followlab.learning.population_fit import fit_population
    from followlab.learning.trainer import Trainer, fit_scaler
    from followlab.simulation.batch import steps_in
    from followlab.simulation.rollout import rollout

    driver = AdaptiveDriver(settings.width, settings.members, task.warmup, settings.correction)
    trainer = Trainer(task, settings, driver)
    events, hold = task.events, steps_in(settings.hold_s)
    fit_scaler(driver.scaler, events)
    driver.summary_scaler.fit(
        driver.summarise(events.sample(trainer.rng, 4096, 1, warmup=task.warmup, device=task.device).history)
    )
    is_extra = torch.as_tensor((events.index["split"] == "extra").to_numpy(copy=True), device=task.device)
    optimiser = trainer.optimiser(driver, settings.learning_rate, settings.weight_decay)
    for _ in trainer.rounds():
        windows = events.sample(
            trainer.rng,
            settings.windows * settings.members,
            settings.window_s,
            hold=hold,
            warmup=task.warmup,
            anywhere=settings.every_window,
            device=task.device,
        )
        summary = driver.encoder_input(windows.history, is_extra[windows.event].float())
        code = driver.encoders(summary.unflatten(0, (settings.members, -1))).flatten(0, 1)
        gap = rollout(driver, windows, driver.start(windows.history, code)).gap
        error = huber_loss(gap, windows.gap, reduction="none", delta=HUBER_DELTA)
        optimiser.step(error[windows.recorded].mean(), max_grad_norm=10.0)
    trained = trainer.result(choose=False)
    assert isinstance(trained.driver, AdaptiveDriver)
    fit_population(trained.driver, task, settings)
    trained.driver.cpu()
    # It has learned from the validation events too, so their error is no validation.
    return replace(
        trained, curve=trained.curve.drop(columns=["train_mse_gap", "validation_mse_gap"], errors="ignore")
    )


SCORE_BANDS = Step(
    "score_bands",
    "followlab.learning.bands:score_bands",
    {
        "drivers": "{model}.fitted_drivers",
        "events": "test_events",
        "warmup_s": "params:warmup_s",
        "label": "params:source.label",
    },
    (
        Output("bands", "07_model_output/{model}/bands.parquet"),
        Output(
            "band_coverage",
            "07_model_output/{model}/band_coverage.csv",
            show="Share of test gaps within the 90% bands",
        ),
    ),
)
ALGORITHM = Algorithm(
    learn,
    AdaptiveSettings,
    label="Adaptive",
    colour="#D5401E",
    driver="followlab.drivers.adaptive:AdaptiveDriver",
    steps=(SCORE_BANDS,),
    sumo=SumoExport("followlab.export.sumo_bundle:add_sampled_idm", {"bounds": "params:idm"}),
)

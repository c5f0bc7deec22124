import pandas as pd
import pytest

from followlab import Algorithm, calibrate, compare, drive, follow, read_events, score, train
from followlab.core.errors import InputError
from followlab.drivers.idm import IDM
from tests.known_drivers import KeepsHeadway, simulated_events

EVENTS = read_events(simulated_events(count=80, seconds=6, headway=1.5).drop(columns="split"))
TEST = EVENTS[EVENTS["split"] == "test"]


def by_seed(task, settings):
    assert "test" not in set(task.events.index["split"])
    return KeepsHeadway(1.6 + task.seed)


def mse_gap(driver, warmup_s=0):
    return score(drive(driver, TEST, warmup_s))["mse_gap"]


def test_names_and_objects_are_ranked_on_the_test_events():
    fitted = train("speed_match", EVENTS, warmup_s=1)
    models = {"by name": "speed_match", "trained": fitted, "near": KeepsHeadway(1.55), "coasts": lambda _: 0}
    board = compare(models, EVENTS, warmup_s=1).set_index("model")
    assert board.index[0] == "near" and len(board) == 4
    assert (board["events"] == TEST["event"].nunique()).all()
    assert list(board.loc[["by name", "trained"], "mse_gap"]) == pytest.approx(
        [mse_gap(fitted.driver, 1)] * 2
    )
    assert (board["mse_gap_low"] < board["mse_gap"]).all() and (
        board["mse_gap"] < board["mse_gap_high"]
    ).all()
    assert board.loc["coasts", "mse_gap_vs_best_low"] > 0


def test_scores_are_means_over_seeds():
    seeds = [KeepsHeadway(2.6), KeepsHeadway(3.6)]
    models = {"trained here": Algorithm(by_seed), "given": seeds, "once": KeepsHeadway(1.55)}
    board = compare(models, EVENTS, seed=1, seeds=2).set_index("model")
    assert board["seeds"].to_dict() == {"trained here": 2, "given": 2, "once": 1}
    assert list(board["mse_gap"][1:]) == pytest.approx([sum(map(mse_gap, seeds)) / 2] * 2)


def test_a_list_names_its_models_and_a_table_with_no_split_is_all_test():
    board = compare([KeepsHeadway(), IDM(1, 1.5, 30, 2, 1.2)], EVENTS.drop(columns="split"))
    assert board.set_index("model")["events"].to_dict() == {"KeepsHeadway": 80, "IDM": 80}


def test_a_model_that_learned_from_the_test_events_is_refused():
    leaky = train("speed_match", EVENTS.drop(columns="split"))
    with pytest.raises(InputError, match="leaky: The model learned from"):
        compare({"leaky": leaky}, EVENTS)


def test_calibration_recovers_the_law_and_reads_no_test_event():
    truth = IDM(1.2, 2.0, 30.0, 2.0, 1.3)
    events = simulated_events(truth, count=10, seconds=20)
    misleading = simulated_events(KeepsHeadway(4), count=10, seed=1, headway=4).assign(split="test")
    fit = calibrate("idm", pd.concat([events, misleading]), event_fits=0)
    values = fit.parameters.set_index("parameter")["value"].to_dict()
    assert values == fit.driver.arguments == pytest.approx(truth.arguments, rel=0.05)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: train("iq_learn", EVENTS), "Did you mean 'iqlearn'"),
        (lambda: train(EVENTS, "idm"), "no model 'DataFrame'"),
        (lambda: train("idm", "events.csv"), "must be a DataFrame"),
        (lambda: train("grpo", EVENTS, round=3), "Did you mean 'rounds'"),
        (lambda: train("grpo", EVENTS, rounds=0), "'rounds' cannot be 0"),
        (lambda: train("grpo", EVENTS, group="calm"), "no group 'calm'"),
        (lambda: train("grpo", EVENTS, warmup_s=-1), "negative"),
        (lambda: train("grpo", TEST), "Every event is marked `test`"),
        (lambda: train("grpo", EVENTS, seed=-1), "seed cannot be negative"),
        (lambda: follow(KeepsHeadway(), 12, gap=20, speed=12), "one every 0.1 s"),
        (lambda: follow(KeepsHeadway(), [], gap=20, speed=12), "at least 1 s"),
        (lambda: score(EVENTS), "the table that `drive"),
        (lambda: calibrate("lstm", EVENTS), "no classic model 'lstm'"),
        (lambda: compare(["idm", "ldm"], EVENTS), "Did you mean 'idm'"),
        (lambda: compare([KeepsHeadway(1), KeepsHeadway(2)], EVENTS), "same name"),
        (lambda: compare([], EVENTS), "no model"),
        (lambda: compare("idm", EVENTS, seeds=0), "at least one"),
        (lambda: compare(["idm"], EVENTS.drop(columns="split")), "have no `split`"),
        (lambda: compare(["idm"], EVENTS[EVENTS["split"] != "test"]), "No event of group all is marked"),
    ],
)
def test_a_mistake_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()

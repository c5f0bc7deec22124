import shutil

import pytest

from followlab.core.errors import InputError
from followlab.project import load
from tests.cli.test_commands import followlab

IDM, PARETO = {"pipeline_names": ["train_idm"]}, {"pipeline_names": ["pareto"]}
LSTM, EVENTS = {"to_outputs": ["lstm.scores"]}, {"to_outputs": ["events"]}


def set_first_gap(toy, gap):
    (toy.raw / "a.txt").write_text(f"{gap}\n")


def test_the_results_of_several_pipelines_on_the_same_events_all_load(toy):
    toy.run(IDM, seed=3)
    toy.run(LSTM)
    (toy.raw / "README").touch()
    toy.run(PARETO, force=True)
    assert len(load("idm.drivers")) == len(load("idm.scores")) == len(load("lstm.scores")) == 2
    assert load("surface") == {"height": 2 * load("events")["gap"].max()}


def test_a_result_is_refused_while_what_it_rests_on_is_replaced(toy):
    set_first_gap(toy, 10)
    toy.run(IDM)
    drivers, first = load("idm.drivers"), toy.last_run().id
    set_first_gap(toy, 11)
    toy.run(EVENTS)
    assert load("events")["gap"][0] == 11
    for dataset in ("idm.drivers", "idm.scores"):
        with pytest.raises(InputError, match=f"'events' are of different runs.*raw data.*version='{first}'"):
            load(dataset)
    assert load("idm.drivers", version=first) == drivers and load("events", version=first)["gap"][0] == 10
    set_first_gap(toy, 10)
    toy.run(EVENTS)
    assert load("idm.drivers") == drivers


def test_a_changed_parameter_is_named_and_may_choose_the_runs(toy):
    toy.run()
    old = load("leaderboard")
    toy.run(IDM, idm={"rate": 2})
    assert len(load("lstm.scores")) == 2
    with pytest.raises(InputError, match=r"different runs.*\(idm.rate: 1.0 -> 2.0\)"):
        load("leaderboard")
    assert load("leaderboard", idm={"rate": 1}).equals(old)
    assert (
        load("idm.scores", idm={"rate": 1})["error"][0] == old["error"][0] != load("idm.scores")["error"][0]
    )
    with pytest.raises(InputError, match="No run has stored 'events' with seed=9"):
        load("events", seed=9)


def test_a_failed_run_leaves_no_old_result_beside_its_new_ones(toy):
    toy.run(IDM)
    set_first_gap(toy, 11)
    toy.edit("src/toy/step.py", "len(values)", "0")
    with pytest.raises(ZeroDivisionError):
        toy.run(IDM)
    assert load("events")["gap"][0] == 11
    with pytest.raises(InputError, match=r"train_idm, failed\) has since replaced"):
        load("idm.scores")


def test_a_version_that_a_killed_run_did_not_record_is_not_given(toy):
    toy.run(IDM)
    set_first_gap(toy, 11)
    toy.run(EVENTS)
    (toy.out / f"runs/demo/{toy.last_run().id}.json").unlink()
    followlab("prune", "--keep", 1, "--yes")
    assert load("events")["gap"][0] == 1 and len(load("idm.scores")) == 2


def test_a_borrower_s_results_outlast_the_lender_s(toy):
    toy.run(IDM, seed=1)
    lent = load("idm.drivers")
    toy.run(IDM, name="borrower", drivers_from="demo")
    borrower = toy.last_run("borrower").id
    toy.run(IDM, seed=2)
    assert load("idm.drivers", name="borrower") == load("idm.borrowed", version=borrower) == lent
    assert load("idm.drivers") != lent


def test_a_version_is_any_run_that_used_the_dataset(toy):
    set_first_gap(toy, 10)
    toy.run(EVENTS)
    toy.run(IDM)
    set_first_gap(toy, 11)
    toy.run(EVENTS)
    set_first_gap(toy, 12)
    toy.run(EVENTS, name="other")
    _, reusing, third = (run.id for run in toy.runs())
    assert load("events", version=reusing[-10:])["gap"][0] == 10
    assert load("tracks", version=reusing).concat()["gap"][0] == 10
    assert [load("events", env, "last")["gap"][0] for env in ("demo", None)] == [11, 12]
    with pytest.raises(InputError, match="neither made nor used 'idm.drivers'"):
        load("idm.drivers", version=third)
    with pytest.raises(InputError, match="4 runs in .* match 'T'"):
        load("events", version="T")
    with pytest.raises(InputError, match="No runs of the name 'other'"):
        load("events", version=reusing, name="other")
    followlab("prune", "--keep", 1, "--yes")
    with pytest.raises(InputError, match=f"'events' of run {reusing} was pruned"):
        load("events", version=reusing)


def test_outputs_load_without_the_records_of_their_runs(toy):
    toy.run(EVENTS)
    version = toy.last_run().id
    shutil.rmtree(toy.out / "runs")
    assert len(load("events")) == len(load("events", version=version)) == 8
    with pytest.raises(InputError, match="No run has stored 'report' yet"):
        load("report")


def test_results_load_though_the_parameters_in_conf_would_not_do_for_a_run(toy):
    toy.edit("conf/base/parameters.yml", "seed: 0", "seed:")
    toy.run(EVENTS, seed=1)
    assert len(load("events")) == 8
    with pytest.raises(InputError, match="no parameter 'nmae'"):
        load("events", seed=1, nmae="demo")

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from followlab.report.figures.examples import choose_events, for_page, pick_examples
from tests.report.results import LEGEND, driven


@given(st.integers(1, 60), st.integers(4, 40), st.integers(0, 99))
def test_the_choice_fills_its_limit_and_holds_each_models_worst(events, limit, seed):
    errors = np.random.default_rng(seed).random((2, events))
    scores = pd.DataFrame(
        {"model": np.repeat(["a", "b"], events), "event": [*range(events)] * 2, "mse_gap": errors.ravel()}
    )
    chosen = choose_events(scores.assign(crashed=False), limit)
    assert len(set(chosen)) == len(chosen) == min(events, limit)
    assert set(errors.argmax(1)) <= set(chosen)


def test_a_crash_comes_before_a_larger_error_and_good_events_are_shown_too():
    _, scores = driven("idm", [-21.0, *np.linspace(60, 1, 49)])
    chosen = choose_events(scores, 6)
    assert chosen[:3] == ["e000", "e001", "e002"]
    assert chosen[-1] == "e049"


def test_the_first_seed_is_shown_not_the_best():
    runs = [driven("idm", [5.0, 5.0], seed=3), driven("idm", [0.0, 0.0], seed=4)]
    rollouts, scores = zip(*runs, strict=True)
    examples = pick_examples(rollouts, pd.concat(scores), 10)
    event = for_page(examples, ["idm"], LEGEND)["events"][0]
    assert set(event["recorded_gap"]) == {20}
    assert set(event["runs"][0]["gap"]) == {25}
    assert event["runs"][0]["rmspe_gap"] == 0.25

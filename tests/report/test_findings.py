import numpy as np
import pandas as pd
import pytest

from followlab.events.styling import Styling
from followlab.pipelines.evaluation.nodes import compare_scores
from followlab.report.text.caveats import caveats
from followlab.report.text.findings import findings
from followlab.report.text.leads import leads_in
from tests.report.results import LEGEND, SOURCE, driven, results_of

SPREAD = np.linspace(1, 9, 40)


def said(results):
    return " ".join(" ".join(finding) for finding in findings(results, LEGEND)).replace("\xa0", " ")


def warned(results, simulated=False):
    return " ".join(" ".join(caveat) for caveat in caveats(results, LEGEND, simulated, 30))


def test_the_best_model_and_its_score_are_named():
    text = said(results_of({"idm": [3.0] * 40, "lstm": [2.0] * 40}))
    assert text.startswith("LSTM has the least gap error of 2 models. Its gap MSE is 4 [4.00, 4.00] m²")
    assert "40 test events of 40 drivers" in text
    assert "leads IDM by 5 [5.00, 5.00] m²" in text


def test_the_best_in_cross_validation_is_named_with_its_setting():
    results = results_of({"idm": [3.0] * 40, "lstm": [2.0] * 40})
    folds = results_of({"idm": [1.0] * 50, "lstm": [2.0] * 50})["leaderboard"].assign(setting="generations=9")
    text = said(results | {"cross_validation": folds})
    assert "IDM has the least gap error, with generations=9. Its gap MSE is 1 [1.00, 1.00] m² on 50" in text
    assert "Its lead is real over 1 of the 1 other row of that table." in text


def test_a_small_steady_lead_is_real_though_the_models_own_intervals_overlap():
    results = results_of({"idm": SPREAD + 0.1, "lstm": SPREAD})
    best, second = results["leaderboard"].to_dict("records")
    assert best["mse_gap_high"] > second["mse_gap"]
    assert "Its lead is real" in said(results)


def test_a_larger_lead_that_depends_on_the_drivers_could_be_chance():
    text = said(results_of({"idm": SPREAD[::-1] + 0.5, "lstm": SPREAD, "sac": SPREAD + 5}))
    assert "Its lead over IDM could be chance." in text
    assert "Its lead over the remaining 1 model is real." in text
    assert "Its lead is real" not in text


def test_equal_models_have_no_real_lead():
    assert "could be chance" in said(results_of({"idm": SPREAD, "lstm": SPREAD}))


def test_the_lead_matches_the_leaderboards_own_paired_interval():
    results = results_of({"idm": SPREAD, "lstm": SPREAD[::-1] + 0.5})
    lead, row = leads_in(results["leaderboard"]).iloc[0], results["leaderboard"].iloc[1]
    for end in ("", "_low", "_high"):
        assert lead[f"difference{end}"] == pytest.approx(row[f"mse_gap_vs_idm{end}"])


@pytest.mark.parametrize(("drivers", "words"), [(1, "cannot be"), (9, "cannot be"), (10, "Its lead is real")])
def test_a_lead_is_tested_only_with_enough_drivers(drivers, words):
    results = results_of({"idm": SPREAD[:drivers], "lstm": SPREAD[:drivers] + 5})
    assert words in said(results)
    assert leads_in(results["leaderboard"])["real"].item() == (drivers == 10)


def test_a_model_without_a_score_is_no_rival():
    assert "Its lead is real" in said(results_of({"idm": SPREAD, "lstm": SPREAD + 1, "sac": SPREAD * np.nan}))


def test_a_report_with_folds_shares_its_risk_between_its_two_comparisons():
    scores = [driven("idm", SPREAD)[1], driven("lstm", SPREAD[::-1] + 0.5)[1]]
    alone, with_folds = (compare_scores(scores, SOURCE.label, "human", 0.0, folds)[1] for folds in (0, 5))
    assert with_folds["mse_gap_ratio_low"][0] < alone["mse_gap_ratio_low"][0]


def test_styles_that_one_cloud_would_match_are_called_so():
    styling = Styling(labels="clusters", stability={"mean": 0.7}, single_cloud={"mean": 0.78, "high": 0.86})
    text = said(results_of({"idm": SPREAD}) | {"style_summary": {"finding": styling.finding}})
    assert "The styles are only two halves of one cloud" in text
    assert "stability is 0.70; a single cloud of the same size and covariance scores 0.78" in text


def test_one_model_claims_no_lead():
    assert "lead" not in said(results_of({"idm": SPREAD}))


CLEAN = {"idm": SPREAD, "lstm": SPREAD + 1}


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"offsets": {"idm": SPREAD[:12]}}, "few test drivers. With 12 (all drivers)"),
        (
            {"offsets": {"idm": SPREAD[:8]}},
            "too few test drivers for intervals. They take 10, and there are 8",
        ),
        ({"offsets": CLEAN | {"ppo": [-21.0] * 3 + [0.0] * 37}}, "Of 40 events: PPO in 3."),
        ({"replay": 3.5}, "speeds and gaps disagree"),
        ({"offsets": {"idm": SPREAD / 10}, "replay": 0.2}, "speeds and gaps disagree"),
        ({"training_events": {"lstm": 350}}, "LSTM had extra training events. 350 against 100"),
        ({"warmup_s": 3.0}, "first watches 3 s"),
        ({"offsets": CLEAN | {"sac": [np.nan] * 40}}, "SAC could not be scored"),
    ],
)
def test_each_caveat_appears_only_when_it_holds(changes, words):
    assert words in warned(results_of(**{"offsets": CLEAN} | changes))
    assert words not in warned(results_of(CLEAN))


@pytest.mark.parametrize(("spread", "warns"), [(30.0, True), (0.5, False)])
def test_a_lead_within_the_spread_over_seeds_is_doubted(spread, warns):
    results = results_of(CLEAN)
    results["leaderboard"] = results["leaderboard"].assign(seeds=3, mse_gap_sd=[0, spread])
    assert ("Another seed could change the winner" in warned(results)) == warns


def test_simulated_data_is_called_so():
    results = results_of(CLEAN)
    assert "simulated" in warned(results, simulated=True)
    assert "simulated" not in warned(results)


@pytest.mark.parametrize(
    ("low", "high", "drivers", "words"),
    [
        (1, 3, 10, "are longer"),
        (-3, -1, 10, "are shorter"),
        (-1, 3, 10, "not clearly"),
        (1, 3, 9, "cannot be tested"),
    ],
)
def test_a_difference_behind_avs_needs_an_interval_without_zero(low, high, drivers, words):
    row = {"measure": "gap", "difference": (low + high) / 2, "difference_low": low, "difference_high": high}
    row |= {"drivers_av": drivers, "drivers_human": 50}
    assert words in said(results_of(CLEAN) | {"leader_comparison": pd.DataFrame([row])})


def test_the_best_models_failures_in_traffic_are_said():
    stress = pd.DataFrame({"model": ["idm", "lstm"], "platoon_crashes": [7, 0], "string_gain": [1.2, 0.99]})
    stress = stress.assign(group="all", avoidable_crashes=0, cases=12)
    text = said(results_of(CLEAN) | {"stress_summary": stress})
    assert "IDM crashes in the stress test" in text
    assert "7 cars" in text
    assert "amplifies" in text
    assert text.endswith(": LSTM.")

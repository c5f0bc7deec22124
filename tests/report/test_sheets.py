import csv
import io
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from followlab.pipelines.evaluation.nodes import compare_scores
from followlab.report.tables.results import make_sheets
from followlab.report.tables.sheets import Sheet, latex_text
from followlab.report.text.vocabulary import number
from tests.report.results import LEGEND, SOURCE, driven, results_of


@pytest.mark.parametrize(
    ("value", "text"),
    [(6.0052, "6.01"), (0.0997, "0.100"), (99.96, "100"), (12751.4, "12,751"), (-0.0, "0"), (np.nan, "–")]
    + [(-0.00123, "−0.0012"), (np.inf, "inf")],
)
def test_numbers_are_rounded_once(value, text):
    assert number(value) == text


@given(st.floats(1e-3, 1e9))
def test_a_printed_number_is_near_its_value(value):
    assert float(number(value).replace(",", "")) == pytest.approx(value, rel=0.05)


@given(st.text(st.sampled_from(list("\\{}$&#%_^~[]*<>|\n\r a²−"))))
def test_no_text_leaves_anything_for_latex_to_obey(text):
    harmless = r"\\[&%$#_{}]|\\text[a-z]+\{\d?\}|\{[][*]\}|\$-\$"
    assert set(re.sub(harmless, "", latex_text(text))) <= set("a ")


def test_names_stay_text_in_latex_and_in_a_spreadsheet():
    name = r"=1+1 \input{x} 5% & more"
    sheet = Sheet(
        "Scores", name, pd.DataFrame({"model": [name], "jerk": [0.123456]}), {"model": "", "jerk": ""}, LEGEND
    )
    assert r"=1+1 \textbackslash{}input\{x\} 5\% \& more & 0.123 \\" in sheet.as_latex()
    assert r"\input" not in sheet.as_latex()
    assert list(csv.reader(io.StringIO(sheet.as_csv())))[1] == [f"'{name}", "0.123456"]


def test_the_leaderboard_shows_intervals_and_the_recorded_followers():
    sheet = make_sheets("Ring road", results_of({"idm": [3.0] * 10, "lstm": [2.0] * 10}), LEGEND)[
        "leaderboard"
    ]
    rows = [[cell.text for cell in row[:2]] for row in sheet.blocks["All drivers"]]
    assert rows == [["LSTM", "4 [4.00,\xa04.00]"], ["IDM", "9 [9.00,\xa09.00]"], ["Recorded", "–"]]
    assert sheet.data == "Ring road, human followers, no warm-up"


def test_cross_validation_shows_each_setting_against_the_baseline():
    settings = [("idm", "as set", 3.0), ("lstm", "width=8", 2.0), ("lstm", "width=16", 1.0)]
    folds = [driven(model, [miss] * 10)[1].assign(setting=setting) for model, setting, miss in settings]
    table, pairs = compare_scores(folds, SOURCE.label, "human", 0.0, 5)
    results = results_of({"idm": [3.0] * 10}) | {"cross_validation": table, "fold_differences": pairs}
    sheets = make_sheets("Ring road", results, LEGEND)
    best = sheets["cross_validation"].blocks["All drivers"][0]
    assert [best[column].text for column in (0, 1, 5)] == ["LSTM", "width=16", "−8 [−8.00,\xa0−8.00]"]
    pair = [cell.text for cell in sheets["fold_differences"].blocks["All drivers"][0]]
    assert pair[:4] + pair[-1:] == ["LSTM", "width=8", "LSTM", "width=16", "real"]

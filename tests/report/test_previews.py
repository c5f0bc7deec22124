import json

import pandas as pd

from followlab.report.figures.charts import Chart, Dots, Line, Panel
from followlab.report.legend import INK
from followlab.report.render.screen import on_screen
from followlab.workflow import VersionedDataset


def preview(path, kind, value, **entry):
    dataset = VersionedDataset(str(path), kind, **entry)
    dataset.save(value)
    return dataset.preview()


def test_a_table_leads_with_its_chosen_columns_and_ends_with_the_constant_ones(tmp_path):
    table = pd.DataFrame({"data": "demo", "seed": 0, "model": "idm", "gap": [1, 2], "error": [3, 4]})
    shown = preview(tmp_path / "x.csv", "pandas.CSVDataset", table, columns=["data", "model", "error"])
    assert shown["columns"] == ["model", "error", "gap", "seed", "data"]
    assert shown["data"][0] == ["idm", 3, 1, 0, "demo"]


def test_a_null_in_json_is_visible(tmp_path):
    shown = preview(tmp_path / "x.json", "json.JSONDataset", {"limits": [0, None]})
    assert json.loads(shown) == {"limits": [0, "null"]}


def test_a_figure_keeps_its_models_colours_but_none_that_needs_a_white_page(tmp_path):
    layers = [Line("", [0], [0], colour=INK), Dots("", [0], [0], "#0072B2", hollow=True)]
    figure = on_screen(Chart("Title", [Panel("x", "y", layers, mark=(0, "zero"))]), "demo")
    shown = preview(tmp_path / "x.json", "figure", figure)
    assert repr(INK) not in str(shown) and "white" not in str(shown)
    assert shown["data"][1]["marker"]["line"]["color"] == "#0072B2"

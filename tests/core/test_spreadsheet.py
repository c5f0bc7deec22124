import csv
import io

import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from followlab.core.spreadsheet import escape, to_csv, unescape


@given(st.text("'=+-@ \t\ra1"))
def test_escaping_is_undone_exactly_and_leaves_no_formula(text):
    assert unescape(escape(text)) == text
    assert not escape(text).lstrip().startswith(tuple("=+-@"))


def test_text_is_escaped_and_numbers_are_not():
    table = pd.DataFrame({"=name": ["=1+1", "plain"], "kind": pd.Categorical(["@x", "y"]), "gap": [-1.5, 2]})
    rows = list(csv.reader(io.StringIO(to_csv(table))))
    assert rows == [["'=name", "kind", "gap"], ["'=1+1", "'@x", "-1.5"], ["plain", "y", "2.0"]]

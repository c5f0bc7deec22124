import pandas as pd
import pytest
from rich.console import Console

from followlab.workflow.console.printed_table import print_table

SCORES = pd.DataFrame({"group": list("aabb"), "model": list("wxyz"), "error": [1.5, 2.5, 3.5, 4.5]})
SCORES = SCORES.assign(
    error_low=1.25, error_high=5.5, a_very_long_column_name=range(4), n=range(4), data="toy"
)


@pytest.fixture
def printed(capsys):
    def at(width):
        print_table(Console(width=width, soft_wrap=True, force_terminal=False), SCORES, None)
        return [" ".join(line.split()) for line in capsys.readouterr().out.splitlines() if "─" not in line]

    return at


def test_groups_become_headings_and_intervals_join_their_values(printed):
    assert printed(120)[:4] == [
        "data: toy",
        "model error a_very_long_column_name n",
        "a:",
        "w 1.50 [1.25, 5.50] 0 0",
    ]


def test_a_narrow_terminal_names_the_columns_that_do_not_fit_and_breaks_no_row(printed):
    assert printed(32)[-4:] == [
        "b:",
        "y 3.50 [1.25, 5.50] 2",
        "z 4.50 [1.25, 5.50] 3",
        "The file also has a_very_long_column_name:",
    ]

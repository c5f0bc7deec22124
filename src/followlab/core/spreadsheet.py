"""CSV in which users' text stays text when a spreadsheet opens it."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

# Text that already has quotes in front gets one more, so that `unescape` is exact.
_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")


def escape(cell: Any) -> Any:
    """Put a quote before text that a spreadsheet would run as a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def unescape(cell: Any) -> Any:
    return cell[1:] if isinstance(cell, str) and cell.startswith("'") and _FORMULA.match(cell) else cell


def map_text(table: pd.DataFrame, change: Callable[[Any], Any]) -> pd.DataFrame:
    """Apply `change` to the header and to the cells of every column that can hold text."""
    changed = table.copy()
    for name, column in table.items():
        if column.dtype.kind == "O":
            changed[name] = column.astype(object).map(change)
    return changed.rename(columns=change)


def to_csv(table: pd.DataFrame) -> str:
    # With this line ending the writer quotes a cell that holds either character.
    return map_text(table, escape).to_csv(index=False, lineterminator="\r\n")

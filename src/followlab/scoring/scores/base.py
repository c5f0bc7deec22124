"""What defines a score."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike

# From a table that `drive` gave, each step's term of a sum. The function's name is the sum's column.
Term = Callable[[pd.DataFrame], ArrayLike]


@dataclass(frozen=True)
class Score:
    """A ratio of two sums over steps. Sums add up over events and drivers, so these can be resampled."""

    name: str
    label: str
    unit: str
    numerator: Term
    denominator: Term
    power: float = 1.0  # of the ratio
    intervals: bool = True  # and its spread over seeds; the terms must then never be negative

    @property
    def sums(self) -> tuple[str, str]:
        return self.numerator.__name__, self.denominator.__name__

    @property
    def heading(self) -> str:
        return f"{self.label}, {self.unit}" if self.unit else self.label

    def of(self, totals: pd.DataFrame | pd.Series) -> Any:
        """The score from its sums."""
        numerator, denominator = self.sums
        return (totals[numerator] / totals[denominator]) ** self.power


def steps(driven: pd.DataFrame) -> int:
    """The denominator of a mean over steps."""
    return 1

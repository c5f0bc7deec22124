"""Every score, in the order of the tables' columns."""

from followlab.scoring.scores import gap, jerk, speed
from followlab.scoring.scores.base import Term

SCORES = {
    score.name: score
    for score in (
        gap.RMSPE,
        speed.RMSPE,
        gap.MSE,
        speed.MSE,
        jerk.JERK,
    )
}


def terms() -> dict[str, Term]:
    """What the scores sum, by the sum's column."""
    found: dict[str, Term] = {}
    for score in SCORES.values():
        for term in (score.numerator, score.denominator):
            if found.setdefault(term.__name__, term) is not term:
                raise ValueError(f"Score {score.name} sums {term.__name__}, which is another sum's name.")
    return dict(sorted(found.items()))

"""The sentences that open the report. Each is computed from the tables."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from followlab.core.errors import Unavailable
from followlab.pareto.settings import OBJECTIVES
from followlab.report.legend import Legend
from followlab.report.text.leads import leads_in
from followlab.report.text.vocabulary import GROUPS, PAIRS, counted, listed, main_group, number, with_interval
from followlab.scoring.intervals import FEWEST_DRIVERS
from followlab.scoring.leaderboard import BASELINES

Finding = tuple[str, str]  # the claim, and what backs it


def findings(results: Mapping[str, Any], legend: Legend) -> list[Finding]:
    board, stress, leaders, pareto = (
        results[name] for name in ("leaderboard", "stress_summary", "leader_comparison", "pareto_summary")
    )
    if isinstance(board, Unavailable):
        found = [("No model was scored.", board.reason)]
    else:
        best = main_group(board).iloc[0].to_dict()
        found = [
            _best(best, board["model"].nunique(), legend),
            *_lead(leads_in(board), best["group"], legend),
        ]
        found += (
            []
            if isinstance(folds := results["cross_validation"], Unavailable)
            else [_in_folds(folds, legend)]
        )
        found += (
            [] if isinstance(stress, Unavailable) else _in_traffic(best["model"], main_group(stress), legend)
        )
    found += _styles(results["style_summary"])
    found += [] if isinstance(leaders, Unavailable) else _behind_av(leaders)
    return found + ([] if isinstance(pareto, Unavailable) else [_front(pareto["front"])])


def as_text(data: str, found: list[Finding], caveats: list[Finding]) -> str:
    """For the terminal, where a caveat is only named."""
    lines = [f"data: {data}", *(f"- {claim} {backing}" for claim, backing in found)]
    lines += ["How far to trust it:", *(f"- {claim}" for claim, _ in caveats)] if caveats else []
    return "\n".join(lines) + "\n"


def _best(best: dict, models: int, legend: Legend) -> Finding:
    rank = f"has the least gap error of {models} models" if models > 1 else "is the only model scored"
    style = "" if best["group"] == "all" else f", {GROUPS[best['group']].lower()} only"
    return (
        f"{legend[best['model']].label} {rank}.",
        f"Its gap MSE is {with_interval(best, 'mse_gap')} m² and its gap RMSPE "
        f"{with_interval(best, 'rmspe_gap')}, on {counted(best['events'], 'test event')} of "
        f"{counted(best['drivers'], 'driver')} ({PAIRS[best['pairs']]}{style}).",
    )


def _lead(leads: pd.DataFrame, group: str, legend: Legend) -> Iterator[Finding]:
    leads = leads[leads["group"] == group].dropna(subset="difference")  # a caveat names the unscored
    if leads.empty:
        return
    if leads["difference_low"].isna().all():
        yield "Whether its lead is real cannot be tested.", f"That takes {FEWEST_DRIVERS} test drivers."
        return
    rows = leads.to_dict("records")
    rivals = [row for row in rows if not row["real"]]
    margins = [
        f"{legend[row['model']].label} by {with_interval(row, 'difference')} m²"
        for row in rows
        if row is rows[0] or row["model"] in BASELINES
    ]
    backing = f"On the same drivers it leads {listed(margins)}."
    if not rivals:
        yield "Its lead is real, over every other model that has a score.", backing
        return
    tied = listed(legend.labels(row["model"] for row in rivals))
    clear = len(rows) - len(rivals)
    rest = f" Its lead over the remaining {counted(clear, 'model')} is real." if clear else ""
    yield f"Its lead over {tied} could be chance.", backing + rest


def _in_folds(folds: pd.DataFrame, legend: Legend) -> Finding:
    best = main_group(folds).iloc[0].to_dict()
    setting = "" if best["setting"] == "as set" else f", with {best['setting']}"
    score = (
        f"Its gap MSE is {with_interval(best, 'mse_gap')} m² on {counted(best['events'], 'non-test event')}."
    )
    leads = main_group(folds)[1:].reindex(columns=["mse_gap_vs_best_low"]).squeeze(axis=1).dropna()
    lead = (
        f" Its lead is real over {(leads > 0).sum()} of the {counted(len(leads), 'other row')} of that table."
    )
    return (
        f"In cross-validation, {legend[best['model']].label} has the least gap error{setting}.",
        score + (lead if len(leads) else ""),
    )


def _styles(summary: dict | Unavailable) -> Iterator[Finding]:
    if not isinstance(summary, Unavailable) and summary["finding"]:
        yield tuple(summary["finding"])


def _in_traffic(best: str, stress: pd.DataFrame, legend: Legend) -> Iterator[Finding]:
    safe = (stress["platoon_crashes"] == 0) & (stress["avoidable_crashes"] == 0)
    calm = legend.labels(stress.loc[safe & (stress["string_gain"] <= 1), "model"])
    for own in stress[stress["model"] == best].itertuples():
        crashes = (
            f"crashes in the stress test: {counted(own.platoon_crashes, 'car')} of the platoon, and "
            f"{number(own.avoidable_crashes)} of {own.cases} set cases avoidably"
            if not safe[own.Index]
            else "has no avoidable crash in the stress test"
        )
        waves = (
            "It has no steady gap, so no string-stability gain"
            if pd.isna(own.string_gain)
            else f"It {'amplifies' if own.string_gain > 1 else 'damps'} waves (gain {own.string_gain:.3f})"
        )
        yield (
            f"{legend[best].label} {crashes}.",
            f"{waves}. Models that damp waves and avoid such crashes: {listed(calm) or 'no model'}.",
        )


def _behind_av(comparison: pd.DataFrame) -> Iterator[Finding]:
    for gap in comparison[comparison["measure"] == "gap"].to_dict("records"):
        if min(gap["drivers_av"], gap["drivers_human"]) < FEWEST_DRIVERS:
            yield (
                "Whether gaps behind an AV differ cannot be tested.",
                f"That takes {FEWEST_DRIVERS} drivers behind each kind of leader.",
            )
            continue
        side = "longer" if gap["difference_low"] > 0 else "shorter" if gap["difference_high"] < 0 else ""
        yield (
            f"Gaps behind an AV are {side or 'not clearly different'}.",
            f"At matched speeds, human followers' gap behind an AV minus that behind a human is "
            f"{with_interval(gap, 'difference')} m.",
        )


def _front(front: dict) -> Finding:
    headroom = listed([f"{front[f'median_headroom_{name}']:.2f} in {name}" for name in OBJECTIVES])
    return (
        f"{number(front['size'])} of {number(front['steps'])} timesteps are Pareto-optimal.",
        f"{number(front['imputed_on_front'])} of them rest on an imputed value, and chance alone would give "
        f"a front of {front['chance_size']:.0f} ± {front['chance_size_sd']:.0f}. "
        f"The median headroom to the front, on scales of 0 to 1, is {headroom}.",
    )

"""What an analysis found and where it fell back, as figures and in plain sentences."""

from typing import Any

import pandas as pd

from followlab.pareto.analysis import Analysis
from followlab.pareto.encounters.egos import FEWEST_VEHICLES, NOT_SAMPLED
from followlab.pareto.front.surface import describe_surface
from followlab.pareto.settings import OBJECTIVES


def gather_findings(
    analysis: Analysis,
    front: dict[str, Any],
    metrics: pd.DataFrame,
    grid: pd.DataFrame,
    account: pd.DataFrame,
) -> dict[str, Any]:
    """`front` is what `describe_front` gives. `notes` lists every fallback that was taken."""
    outcomes = account[account["role"] == "ego"].groupby("outcome")["steps"].sum()
    notes = [analysis.spacing.note, analysis.tail.note, analysis.delay.note, *analysis.scalers.notes]
    notes.append(analysis.surface.note)
    if analysis.surface.parameters and not grid["supported"].any():
        notes.append("The surface is too uncertain everywhere to be drawn.")
    if (account["reason"] == NOT_SAMPLED).any():
        notes.append(
            "The egos have more timesteps than pareto.max_steps, so a seeded sample of them is used."
        )
    if front["vehicles"] < FEWEST_VEHICLES:
        notes.append(f"Intervals need {FEWEST_VEHICLES} vehicles, so there are none.")
    return {
        "data": analysis.data,
        "steps": outcomes.get("kept", 0) + outcomes.get("dropped", 0),
        "dropped": outcomes.get("dropped", 0),
        "imputed": dict(
            account.query("role == 'ego' and outcome == 'imputed'").groupby("reason")["steps"].sum()
        ),
        "pairs": metrics["agents"][metrics["role"] == "ego"].sum(),
        "metrics": {name: metric.model_dump() for name, metric in analysis.settings.metrics.items()},
        "spacing": analysis.spacing.held_out,
        "tail": analysis.tail.model_dump(exclude={"note"}),
        "delay": analysis.delay.model_dump(include={"measured", "r2_held_out"}),
        "ranges": {context: scaler.ranges for context, scaler in analysis.scalers.by_context.items()},
        "front": front,
        "surface": describe_surface(analysis.surface, grid),
        "notes": [note for note in notes if note],
    }


def in_words(findings: dict[str, Any]) -> str:
    front, spacing, tail, delay, surface = (
        findings[part] for part in ("front", "spacing", "tail", "delay", "surface")
    )

    def with_interval(name: str, form: str) -> str:
        limits = [format(front[key], form) for key in (f"{name}_low", f"{name}_high") if key in front]
        return format(front[name], form) + (f" [{', '.join(limits)}]" if limits else "")

    imputed = ", ".join(f"{steps:,} with {reason}" for reason, steps in findings["imputed"].items())
    headrooms = ", ".join(f"{name} {with_interval(f'median_headroom_{name}', '.2f')}" for name in OBJECTIVES)
    lines = [
        f"{findings['data']}: {findings['steps']:,} ego timesteps and {findings['pairs']:,} ego-agent pairs.",
        f"Dropped: {findings['dropped']:,} timesteps (see step_account.csv). Imputed: {imputed or 'none'}.",
        f"Front: {with_interval('size', ',.0f')} of {front['steps']:,} timesteps ({front['share']:.2%}); "
        f"chance alone gives {front['chance_size']:.0f} ± {front['chance_size_sd']:.0f}.",
        f"They come from {front['vehicles_on_front']} of {front['vehicles']:,} vehicles, "
        f"and {front['imputed_on_front']} rest on an imputed value.",
        f"Median headroom: {headrooms}.",
    ]
    if spacing:
        lines.append(
            f"Spacing model, on held-out tracks: mean error {spacing['mae_m']:.1f} m "
            f"(one lognormal: {spacing['mae_unconditional_m']:.1f} m); "
            f"{spacing['share_risk_above_0']:.0%} of pairs have risk above 0 (50% if calibrated)."
        )
    if tail["shape"] is not None:
        lines.append("Risk tail above {threshold:.2f}: shape {shape:.2f}, scale {scale:.2f}.".format(**tail))
    if delay["r2_held_out"] is not None:
        lines.append("Delay model: held-out R² {r2_held_out:.2f}, from {measured:,} delays.".format(**delay))
    if surface:
        lines.append(
            "Surface: error {rmse_left_out:.3f} on left-out front points, which spread by {front_sd:.3f}. "
            "It exceeds 1 on {overshoot_share:.1%} of its area, by up to {overshoot_max:.3f}.".format(
                **surface
            )
        )
    return "\n".join([*lines, *findings["notes"]]) + "\n"

"""The report's tables: which columns of each finished table a reader sees."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from followlab.core.errors import Unavailable
from followlab.report.legend import Legend
from followlab.report.tables.sheets import Sheet
from followlab.report.text.leads import leads_in
from followlab.report.text.vocabulary import PAIRS, by_group
from followlab.scoring.leaderboard import BASELINES
from followlab.scoring.registry import SCORES

INTERVALS = ", with 95% intervals"
JOINT_INTERVALS = ", with simultaneous 95% intervals"
PAIR_COLUMNS = {
    "model": "",
    "setting": "",
    "rival": "Behind",
    "rival_setting": "Its setting",
    "mse_gap_difference": "Gap MSE: difference, m²",
    "mse_gap_ratio": "Ratio",
    "real": "Lead",
}
BAND_COLUMNS = {"group": "", "coverage": "Share of steps covered", "mean_width": "Mean width, m"}


def _usual(names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), "")


def _from_baselines(heading: str) -> dict[str, str]:
    return {f"mse_gap_vs_{name}": f"{heading} from {{{name}}}" for name in BASELINES}


# In a heading, {best} and a baseline's name in braces stand for that model's label.
LAYOUTS = {
    "quality": ("What became of the rows", {"measure": "", "value": "", "percent": "%"}),
    "funnel": (
        "What each extraction rule removed",
        _usual("rule setting steps_removed steps_left") | {"long_enough": "Stretches long enough"},
    ),
    "split_summary": ("Splits", _usual("split drivers events minutes note")),
    "style_table": (
        "Mean features of each driving style",
        _usual("group drivers events max_speed min_speed mean_speed speed_sd")
        | _usual("acceleration deceleration spacing headway"),
    ),
    "leaderboard": (
        "Scores on test events" + INTERVALS,
        _usual("model mse_gap")
        | {"mse_gap_sd": "sd over seeds"}
        | {name: "" for name in SCORES if name != "mse_speed"}  # its RMSPE is enough for a wide table
        | _usual("ttc crashes training_events")
        | {"training_s": "Training, s"},
    ),
    "differences": (
        "Paired differences in gap MSE on test events, m²" + JOINT_INTERVALS,
        _usual("model") | {"difference": "Difference from {best}"} | _from_baselines("Difference"),
    ),
    "cross_validation": (
        "Cross-validation on non-test events" + INTERVALS,
        _usual("model setting events mse_gap rmspe_gap")
        | _from_baselines("MSE difference")
        | _usual("crashes"),
    ),
    "all_differences": ("Every two models on test events" + JOINT_INTERVALS, PAIR_COLUMNS),
    "fold_differences": ("Every two models in cross-validation" + JOINT_INTERVALS, PAIR_COLUMNS),
    "stress_summary": (
        "Stress test",
        {"model": "", "equilibrium": "Steady gap", "equilibrium_gap": "Gap, m", "string_gain": ""}
        | _usual("wave_growth platoon_crashes avoidable_crashes")
        | {"cases": "Of cases"}
        | {"start_delay_s": "Start delay, s", "free_speed": "Free speed, m/s", "capacity": "Capacity, veh/h"},
    ),
    "leader_comparison": (
        "Human followers behind an AV and behind a human, at matched speeds" + INTERVALS,
        _usual("measure unit behind_av behind_human difference")
        | {"drivers_av": "Drivers, AV", "drivers_human": "Drivers, human"},
    ),
    "pareto_table": (
        "Mean objectives by Pareto status" + INTERVALS,
        _usual("status steps safety efficiency interaction"),
    ),
    "metric_table": (
        "The metrics behind the objectives",
        _usual("metric unit")
        | {"measured": "Steps measured", "median": "", "p95": "95th percentile", "flag": "Threshold"}
        | {"steps_flagged": "Share of steps past it", "vehicles_flagged": "Share of vehicles"},
    ),
    "av_human_table": (
        "Automated and human drivers in one space" + INTERVALS,
        {"measure": "", "unit": "", "av": "Automated", "human": "", "difference": ""}
        | {"av_vehicles": "AVs", "human_vehicles": "Humans"},
    ),
}


def scored_models(results: Mapping[str, Any]) -> set[str]:
    return set() if isinstance(board := results["leaderboard"], Unavailable) else set(board["model"])


def make_sheets(data: str, results: Mapping[str, Any], legend: Legend) -> dict[str, Sheet | Unavailable]:
    tables, layouts = dict(results), dict(LAYOUTS)
    labels = {name: legend[name].label for name in BASELINES}
    if isinstance(results["quality"], Unavailable):
        tables["quality"] = results["track_quality"]
    if isinstance(sides := results["av_human_table"], pd.DataFrame):
        units = {name: metric["unit"] for name, metric in results["pareto_summary"]["metrics"].items()}
        tables["av_human_table"] = sides.assign(unit=sides["measure"].map(units | {"speed": "m/s"}))
    for model in sorted(scored_models(results)):
        if isinstance(bands := results.get(name := f"{model}_band_coverage"), pd.DataFrame):
            tables[name] = pd.concat(by_group(bands).values())
            layouts[name] = f"{legend[model].label}: 90% bands of the gap, on test events", BAND_COLUMNS
    tables["all_differences"] = results["differences"]
    tables["differences"] = board = results["leaderboard"]
    if isinstance(board, pd.DataFrame):
        paired = board.filter(regex="^(model|group|warmup_s|pairs|data|mse_gap_vs_(?!best).*)$")
        tables["differences"] = paired.merge(leads := leads_in(board), "left", ["model", "group"])
        tables["leaderboard"] = _with_recorded(board)
        if leads.empty:
            tables["differences"] = leads
        best = legend.labels(leads["best"])
        labels["best"] = f"{best[0]} (best)" if len(best) == 1 else "the group's best"

    def sheet(name: str, title: str, columns: dict[str, str]) -> Sheet | Unavailable:
        if isinstance(table := tables[name], Unavailable):
            return table
        if name.endswith("differences") and table.empty:
            return Unavailable("Only one model was scored.")
        headings = {column: heading.format_map(labels) for column, heading in columns.items()}
        return Sheet(title, _basis(data, table), table, headings, legend)

    return {name: sheet(name, *layout) for name, layout in layouts.items()}


def _basis(data: str, table: pd.DataFrame) -> str:
    pairs = [PAIRS[pairs] for pairs in table.get("pairs", [])[:1]]
    warmup = [
        f"{seconds:g} s of warm-up" if seconds else "no warm-up" for seconds in table.get("warmup_s", [])[:1]
    ]
    return ", ".join([data, *pairs, *warmup])


def _with_recorded(board: pd.DataFrame) -> pd.DataFrame:
    """A row more in each group, for the recorded followers' own jerk and TTC."""
    parts = []
    for own in by_group(board).values():
        first = own[:1]
        recorded = first[["group", "warmup_s", "events", "drivers", "pairs", "data"]]
        parts += [
            own,
            recorded.assign(model="recorded", jerk=first["recorded_jerk"], ttc=first["recorded_ttc"]),
        ]
    return pd.concat(parts, ignore_index=True)

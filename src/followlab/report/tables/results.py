"""The report's tables: which columns of each finished table a reader sees."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from followlab.core.errors import Unavailable
from followlab.report.tables.sheets import Sheet
from followlab.report.text.leads import leads_in
from followlab.report.text.vocabulary import PAIRS, by_group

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


def _usual(names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), "")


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
        | _usual("rmspe_gap rmspe_speed jerk ttc crashes training_events")
        | {"training_s": "Training, s"},
    ),
    "differences": (
        "Paired differences in gap MSE on test events, m²" + JOINT_INTERVALS,
        {"model": "", "difference": "Less the best", "mse_gap_vs_idm": "Less IDM"}
        | {"mse_gap_vs_speed_match": "Less speed matching"},
    ),
    "cross_validation": (
        "Cross-validation on non-test events" + INTERVALS,
        _usual("model setting events mse_gap rmspe_gap")
        | {
            "mse_gap_vs_idm": "MSE less IDM's",
            "mse_gap_vs_speed_match": "Less speed matching's",
            "crashes": "",
        },
    ),
    "all_differences": ("Every two models on test events" + JOINT_INTERVALS, PAIR_COLUMNS),
    "fold_differences": ("Every two models in cross-validation" + JOINT_INTERVALS, PAIR_COLUMNS),
    "adaptive_band_coverage": (
        "The adaptive driver's 90% bands of the gap, on test events",
        {"group": "", "coverage": "Share of steps covered", "mean_width": "Mean width, m"},
    ),
    "stress_summary": (
        "Stress test",
        {"model": "", "equilibrium": "Steady gap", "equilibrium_gap": "Gap, m", "string_gain": ""}
        | _usual("wave_growth platoon_crashes avoidable_crashes")
        | {"cases": "Of cases"}
        | {"start_delay_s": "Start delay, s", "free_speed": "Free speed, m/s", "capacity": "Capacity, veh/h"},
    ),
    "leader_comparison": (
        "Human followers behind an AV and behind a human, at matched speeds" + INTERVALS,
        _usual("measure unit")
        | {"behind_av": "Behind an AV", "behind_human": "Behind a human", "difference": ""}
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


def make_sheets(data: str, results: Mapping[str, Any]) -> dict[str, Sheet | Unavailable]:
    tables = dict(results)
    if isinstance(results["quality"], Unavailable):
        tables["quality"] = results["track_quality"]
    if isinstance(sides := results["av_human_table"], pd.DataFrame):
        units = {name: metric["unit"] for name, metric in results["pareto_summary"]["metrics"].items()}
        tables["av_human_table"] = sides.assign(unit=sides["measure"].map(units | {"speed": "m/s"}))
    if isinstance(bands := results["adaptive_band_coverage"], pd.DataFrame):
        tables["adaptive_band_coverage"] = pd.concat(by_group(bands).values())
    tables["all_differences"] = results["differences"]
    for name in ("all_differences", "fold_differences"):
        if isinstance(tables[name], pd.DataFrame) and tables[name].empty:
            tables[name] = Unavailable("Only one model was scored.")
    tables["differences"] = board = results["leaderboard"]
    if isinstance(board, pd.DataFrame):
        paired = board.filter(regex="^(model|group|warmup_s|pairs|data|mse_gap_vs_(?!best).*)$")
        tables["differences"] = paired.merge(leads_in(board), "left", ["model", "group"])
        tables["leaderboard"] = _with_recorded(board)
    return {
        name: table
        if isinstance(table := tables[name], Unavailable)
        else Sheet(title, _basis(data, table), table, columns)
        for name, (title, columns) in LAYOUTS.items()
    }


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

"""How groups, quantities and numbers are written, the same in every figure, table and sentence."""

import pandas as pd

from followlab.scoring.registry import SCORES

GROUPS = {
    "all": "All drivers",
    "non_aggressive": "Non-aggressive",
    "aggressive": "Aggressive",
    "set_aside": "Set aside",
}
PAIRS = {
    "human": "human followers",
    "human_behind_av": "humans behind an AV",
    "human_behind_human": "humans behind a human",
    "av_behind_human": "AVs behind a human",
    "av": "automated followers",
    "car": "cars",
    "truck": "trucks",
    "all": "all followers",
}
SIDES = {"behind_av": "Behind an AV", "behind_human": "Behind a human"}
QUANTITIES = SIDES | {
    "time": "Time, s",
    "gap": "Gap, m",
    "speed": "Speed, m/s",
    "closing_speed": "Closing speed, m/s",
    "ttc": "TTC, s",
    "max_speed": "Top speed, m/s",
    "min_speed": "Least speed, m/s",
    "mean_speed": "Mean speed, m/s",
    "speed_sd": "Speed sd, m/s",
    "acceleration": "Acceleration, m/s²",
    "deceleration": "Deceleration, m/s²",
    "spacing": "Mean gap, m",
    "headway": "Headway, s",
    "time_gap": "Time gap, s",
}
# Where three digits would hide which side of 1 a value lies on, or leave a column ragged.
DECIMALS = {"string_gain": 3, "wave_growth": 2, "start_delay_s": 2, "free_speed": 1, "training_s": 1}


def by_group(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The rows of each group that is there, in the usual order."""
    return {group: rows for group in GROUPS if len(rows := table[table["group"] == group])}


def first_group(*tables: pd.DataFrame) -> str:
    present = {group for table in tables for group in table["group"].unique()}
    return next(group for group in GROUPS if group in present)


def main_group(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of group `all` or, if that was not trained, of the first style."""
    return table[table["group"] == first_group(table)]


def quantity(column: str) -> str:
    """A column's heading, with its unit."""
    if column in SCORES:
        return SCORES[column].heading
    return QUANTITIES.get(column, column.replace("_", " ").capitalize())


def number(value: float) -> str:
    """About three significant digits; whole numbers and thousands in full; a dash for none."""
    if pd.isna(value):
        return "–"
    size = abs(value)
    whole = float(value).is_integer() or size >= 99.95
    form = ",.0f" if whole else "#.3g" if size >= 0.1 else ".3f" if size >= 0.01 else "#.2g"
    return format(value + 0, form).replace("-", "−")


def with_interval(row: dict, column: str) -> str:
    """`value [low, high]`, or the value alone if the row has no interval."""
    low, high = (row.get(f"{column}_{end}", float("nan")) for end in ("low", "high"))
    limits = f" [{number(low)},\N{NO-BREAK SPACE}{number(high)}]"
    fixed = column in DECIMALS and pd.notna(row[column])
    return (f"{row[column]:,.{DECIMALS[column]}f}" if fixed else number(row[column])) + (
        limits if low == low else ""
    )


def listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def counted(count: float, noun: str) -> str:
    return f"{number(count)} {noun}{'' if count == 1 else 's'}"

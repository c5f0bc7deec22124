"""OpenACC: platoons of instrumented cars, driven by hand or on adaptive cruise control."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

from followlab.core.columns import constant
from followlab.core.errors import InputError
from followlab.core.units import RATE
from followlab.sources.platoon_speeds import speeds_along_line
from followlab.sources.reader import InputFile, Reader
from followlab.sources.settings import SourceSettings
from followlab.sources.tabular.cells import keywords, numbers
from followlab.sources.tabular.table_file import Columns, TableFile, open_table
from followlab.sources.tabular.text_layout import column_key
from followlab.tracks.schema import Recording

DRIVERS = keywords({"human": "no", "acc": "yes"})
MANUAL, FOLLOWERS_ON_ACC, MIXED = "0", "1", "2"
JUMP_SPEED = 3.0  # m/s between the receiver's own speed and that of its positions
JUMP_MARGIN_S = 1.0
CAR_LENGTHS = (2.5, 8.0)  # m


def read(file: InputFile, source: SourceSettings) -> Iterator[Recording]:
    """One scene per file, in which vehicle i follows vehicle i - 1 at the recorded gap."""
    table = open_table(file.path, ["Time"])
    if table is None:
        return
    vehicles = _vehicle_numbers(table)
    written = table.read(_columns(vehicles))
    wide = written.drop_duplicates().sort_values("time", kind="stable", ignore_index=True)
    dropped = Counter({"repeat of an id and time": (len(written) - len(wide)) * len(vehicles)})
    parts = []
    for number in vehicles:
        rows = _vehicle(wide, number, _usual_mode(table, number))
        jumps = _position_jumps(rows, wide.get(f"speed{number}"))
        # Unmarked followers count as human downstream, which here would mix ACC into human models.
        unmarked = (rows["automated"] == "unknown") & (number > 1) & ~jumps
        dropped.update({"satellite position jumps": int(jumps.sum())})
        dropped.update({"driving mode not recorded": int(unmarked.sum())})
        parts.append(rows[~(jumps | unmarked)])
    rows = pd.concat(parts, ignore_index=True)
    rows = rows.assign(scene=constant(file.name, len(rows)), speed=speeds_along_line(rows))
    # The same cars, and so their ACC systems and most often their drivers, recur in many files.
    cars = {str(number): column_key(car) for number, car in enumerate(_line(table, "Vehicle_order"), 1)}
    lasting_ids = {number: car for number, car in cars.items() if car}
    yield Recording(file.name, rows, dict(+dropped), lasting_ids=lasting_ids)


def _line(table: TableFile, title: str) -> list[str]:
    """The cells after this title in the lines above the header."""
    lines = (cells[1:] for cells in table.preamble if cells[1:] and column_key(cells[0]) == column_key(title))
    return next(lines, [""])


def _vehicle_numbers(table: TableFile) -> list[int]:
    matches = (re.fullmatch(r"(?:speed|e|n)(\d+)", column_key(name)) for name in table.names)
    vehicles = sorted({int(match[1]) for match in matches if match}) or [1]
    table.require([f"{axis}{number}" for number in vehicles for axis in "EN"])
    if not any(f"IVS{number}" in table for number in vehicles):
        table.require([f"IVS{number}" for number in vehicles if number + 1 in vehicles])
    return vehicles


def _columns(vehicles: list[int]) -> Columns:
    titles = {"x": "E", "y": "N", "speed": "Speed", "gap_behind": "IVS"}
    return {
        "time": ("Time", numbers),
        **{f"{name}{i}": (f"{title}{i}", numbers) for name, title in titles.items() for i in vehicles},
        **{f"automated{i}": (f"Driver{i}", DRIVERS) for i in vehicles},
    }


def _usual_mode(table: TableFile, number: int) -> str:
    """Whether a vehicle is automated where no Driver cell says so, from the `ACC` line above the header."""
    flag = re.sub(r"[.,]0+$", "", _line(table, "ACC")[0].strip())
    if flag == MANUAL:
        return "no"
    if flag == FOLLOWERS_ON_ACC:
        return "yes" if number > 1 else "unknown"
    if flag == MIXED or number == 1 or f"Driver{number}" in table:
        return "unknown"
    raise InputError(
        f"{table.path}: cannot tell whether vehicle {number} was on ACC. It needs a column Driver{number}, "
        "or a line above the header that reads ACC,0 (all manual) or ACC,1 (followers on ACC)."
    )


def _vehicle(wide: pd.DataFrame, number: int, usual_mode: str) -> pd.DataFrame:
    marks = wide.get(f"automated{number}")
    gap = wide.get(f"gap_behind{number - 1}")
    return pd.DataFrame(
        {
            "track": number,
            "time": wide["time"],
            "x": wide[f"x{number}"],
            "y": wide[f"y{number}"],
            "length": _length(wide, number),
            "automated": usual_mode if marks is None else marks.astype("str").fillna(usual_mode),
            "leader": np.nan if gap is None else float(number - 1),
            "gap": np.nan if gap is None else gap,
        }
    )


def _length(wide: pd.DataFrame, number: int) -> float:
    """Files hold no lengths, but the distance between two antennas less the gap is about one car."""
    if f"gap_behind{number}" not in wide or f"x{number + 1}" not in wide:
        return np.nan
    apart = np.hypot(*(wide[f"{axis}{number}"] - wide[f"{axis}{number + 1}"] for axis in "xy"))
    length = float((apart - wide[f"gap_behind{number}"]).median())
    return length if CAR_LENGTHS[0] < length < CAR_LENGTHS[1] else np.nan


def _position_jumps(rows: pd.DataFrame, receiver_speed: pd.Series | None) -> pd.Series:
    """Rows near a jump in position, as in a tunnel. The gaps jump too, so smoothing cannot mend them."""
    if receiver_speed is None:
        return pd.Series(False, rows.index)
    steps = rows[["time", "x", "y"]].diff()
    speed = np.hypot(steps["x"], steps["y"]) / steps["time"].where(steps["time"].between(0.01, 0.5))
    jumps = (speed - receiver_speed).abs() > JUMP_SPEED
    return jumps.rolling(2 * round(JUMP_MARGIN_S * RATE) + 1, center=True, min_periods=1).max() > 0


READER = Reader(
    patterns=("*.csv",),
    read=read,
    how_to_get="Download OpenACC from the JRC Data Catalogue and pass raw=<folder>; see docs/data.md.",
)

"""Which agents lie in an ego's detection zones, found through a grid over space and time."""

from collections.abc import Mapping
from typing import NamedTuple

import numba
import numpy as np

from followlab.pareto.settings import Zone

TOLERANCE = 1e-9  # limits are inclusive, whatever rounding does to an angle
EGO_ROWS_AT_ONCE = 10_000


class Detections(NamedTuple):
    """One entry per ego row and agent in a zone, in the order of the ego rows."""

    step: np.ndarray  # position among the ego rows
    agent_row: np.ndarray
    zones: np.ndarray  # bit i is set for the i-th zone
    distance: np.ndarray
    bearing: np.ndarray  # degrees anticlockwise from the ego's heading, from -180 to 180


def zones_facing(zones: Mapping[str, Zone], bearing: float) -> int:
    """The bits of the zones that hold a bearing: 0 for the forward ones, 180 for the rear ones."""
    return sum(
        1 << bit
        for bit, zone in enumerate(zones.values())
        if (bearing - zone.from_deg) % 360 <= zone.to_deg - zone.from_deg
    )


def find_detections(
    moment: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
    heading: np.ndarray,
    ego_rows: np.ndarray,
    zones: Mapping[str, Zone],
) -> Detections:
    """`moment` numbers each row's scene and frame from 0. There must be at least one ego row."""
    sectors = np.array([(z.range_m, z.from_deg % 360, z.to_deg - z.from_deg) for z in zones.values()])
    reach = sectors[:, 0].max()
    has_ego = np.zeros(moment.max() + 1, bool)
    has_ego[moment[ego_rows]] = True
    rows = np.flatnonzero(has_ego[moment])

    # Cells are one reach wide, so an ego sees into three runs of three cells. Their numbers wrap round:
    # a far cell that shares a number only adds candidates, which the distance test then rejects.
    side = 1024

    def cell(of: np.ndarray, shift: int = 0) -> np.ndarray:
        column, line = (np.floor(axis[of] / reach).astype(np.int64) for axis in (x, y))
        return (moment[of] * side + (column + shift) % side) * 2**24 + line + 2**23

    cells = cell(rows)
    order = np.argsort(cells, kind="stable")
    rows, cells = rows[order], cells[order]
    middles = np.column_stack([cell(ego_rows, shift) for shift in (-1, 0, 1)])
    first, stop = np.searchsorted(cells, middles - 1), np.searchsorted(cells, middles + 2)
    egos = np.column_stack([x[ego_rows], y[ego_rows], np.degrees(heading[ego_rows])])
    agents = np.column_stack([x[rows], y[rows]])

    parts = []
    for begin in range(0, len(ego_rows), EGO_ROWS_AT_ONCE):
        part = slice(begin, begin + EGO_ROWS_AT_ONCE)
        found, places = _scan(egos[part], ego_rows[part], agents, rows, first[part], stop[part], sectors)
        (step, agent_row, bits), (distance, bearing) = found.T, places.T
        parts.append(
            (
                (step + begin).astype(np.int32),
                agent_row.copy(),
                bits.astype(np.uint32),
                distance.copy(),
                bearing.astype(np.float32),
            )
        )
    return Detections(*(np.concatenate(column) for column in zip(*parts, strict=True)))


@numba.njit(cache=True)
def _scan(
    egos: np.ndarray,
    ego_rows: np.ndarray,
    agents: np.ndarray,
    agent_rows: np.ndarray,
    first: np.ndarray,
    stop: np.ndarray,
    sectors: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    room, reach, count = (stop - first).sum(), sectors[:, 0].max(), 0
    found, places = np.empty((room, 3), np.int64), np.empty((room, 2))
    for step in range(len(egos)):
        for run in range(3):
            for agent in range(first[step, run], stop[step, run]):
                dx, dy = agents[agent, 0] - egos[step, 0], agents[agent, 1] - egos[step, 1]
                distance = np.sqrt(dx * dx + dy * dy)
                if distance > reach + TOLERANCE or agent_rows[agent] == ego_rows[step]:
                    continue
                bearing = (np.degrees(np.arctan2(dy, dx)) - egos[step, 2]) % 360
                bits = 0
                for zone in range(len(sectors)):
                    turned = bearing - sectors[zone, 1] + TOLERANCE
                    turned += 360 * (turned < 0) - 360 * (turned >= 360)
                    if (
                        distance <= sectors[zone, 0] + TOLERANCE
                        and turned <= sectors[zone, 2] + 2 * TOLERANCE
                    ):
                        bits |= 1 << zone
                if bits:
                    found[count, 0], found[count, 1], found[count, 2] = step, agent_rows[agent], bits
                    places[count, 0], places[count, 1] = distance, bearing - 360 * (bearing > 180)
                    count += 1
    return found[:count], places[:count]

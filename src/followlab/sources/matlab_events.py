"""Ready-made events in MATLAB cell arrays, as the Waymo and NGSIM sets are published."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import loadmat

from followlab.core.errors import InputError
from followlab.core.units import DT


def load_cells(path: Path, variable: str) -> list[np.ndarray]:
    """The (steps, 4) arrays in one variable of a .mat file."""
    try:
        variables = loadmat(path, variable_names=[variable])
    except Exception as error:  # scipy raises half a dozen kinds on a damaged file
        raise InputError(f"{path} is cut or is no MATLAB file ({error}). Download it again.") from error
    if variable not in variables:
        raise InputError(f"{path} has no variable `{variable}`. Is it the published file?")
    cells = list(variables[variable].ravel())
    if not cells or any(np.shape(cell)[1:] != (4,) or cell.dtype.kind not in "fi" for cell in cells):
        raise InputError(f"{path}: `{variable}` must hold one array of four number columns per event.")
    return cells


def pair_rows(name: str, cells: list[np.ndarray]) -> pd.DataFrame:
    """One scene per cell, numbered from 1 in `cell`. Column 2, whose sign differs by set, is redundant."""
    steps = [len(cell) for cell in cells]
    gap, speed, _, leader_speed = np.concatenate(cells).T
    number = np.repeat(np.arange(1, len(cells) + 1), steps)
    scene = pd.Categorical.from_codes(number - 1, [f"{name}-{n + 1:03}" for n in range(len(cells))])
    return pd.DataFrame(
        {
            "scene": scene,
            "driver": scene,  # its place in the published set
            "time": np.concatenate([np.arange(count) for count in steps]) * DT,
            "gap": gap,
            "speed": speed,
            "leader_speed": leader_speed,
            "cell": number,
        }
    )

"""Scenes that were read more than once."""

import hashlib

import numpy as np
import pandas as pd

from followlab.core.columns import codes, starts_of
from followlab.core.errors import InputError
from followlab.tracks.digests import hash_rounded
from followlab.tracks.overlaps import name_order

_NAMES = ("scene", "context", "driver")  # these may hold a file's name
RESOLUTION = 1e-3  # a scene's last digits depend on the scenes that were prepared with it
_MISSING = -1e12


def scene_digests(tracks: pd.DataFrame) -> pd.DataFrame:
    """Each `scene` of prepared tracks, with a `digest` of all that it holds but names."""
    held = tracks[sorted(set(tracks.columns) - set(_NAMES))]
    floats = [column.fillna(_MISSING).to_numpy() for _, column in held.select_dtypes(float).items()]
    held = held.select_dtypes(exclude=float).assign(numbers=hash_rounded(floats, [RESOLUTION] * len(floats)))
    rows = pd.util.hash_pandas_object(held, index=False).to_numpy()
    starts = starts_of(codes(tracks["scene"]))
    digests = [hashlib.sha256(own.data).hexdigest() for own in np.split(rows, starts[1:-1])]
    return pd.DataFrame({"scene": tracks["scene"].iloc[starts[:-1]].astype(str).array, "digest": digests})


def find_repeats(scenes: pd.DataFrame) -> pd.DataFrame:
    """Those of `scenes` (file, recording, scene, digest) that repeat one in the file `original`."""
    scenes = scenes.iloc[name_order(scenes["file"], scenes["scene"]).argsort()]
    repeated = scenes["digest"].duplicated()
    _refuse_shared_names(scenes[~repeated])
    return scenes.assign(original=scenes.groupby("digest")["file"].transform("first"))[repeated]


def _refuse_shared_names(scenes: pd.DataFrame) -> None:
    """Two versions of one scene would count its drivers twice, perhaps in training and in test."""
    shared = scenes[scenes["scene"].duplicated(keep=False)]
    if len(shared):
        scene = shared["scene"].iloc[0]
        first, second = shared.loc[shared["scene"] == scene, "recording"].iloc[:2]
        raise InputError(
            f"Scene {scene} is in both {first} and {second}, and the two differ. Keep one of them under raw=."
        )

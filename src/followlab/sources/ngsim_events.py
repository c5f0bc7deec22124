"""The 403 smoothed I-80 events of Zhu et al. (2020)."""

from collections.abc import Iterator

import numpy as np

from followlab.sources.matlab_events import load_cells, pair_rows
from followlab.sources.reader import InputFile, Reader
from followlab.sources.settings import SourceSettings
from followlab.tracks.schema import Recording

TRAINING_EVENTS = 282


def read(file: InputFile, source: SourceSettings) -> Iterator[Recording]:
    rows = pair_rows("i80", load_cells(file.path, "validationData"))
    split = np.where(rows.pop("cell") <= TRAINING_EVENTS, "train", "test")
    yield Recording(
        file.name, rows.assign(split=split, automated="no", leader_automated="no"), ready_made=True
    )


READER = Reader(patterns=("testset.mat",), read=read, how_to_get="Run `followlab download ngsim_events`.")

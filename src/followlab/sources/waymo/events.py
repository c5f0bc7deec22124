"""The Waymo events that Wen et al. published with their IQ-Learn paper, with their own split and styles."""

from collections.abc import Iterator, Mapping

import numpy as np

from followlab.core.errors import InputError
from followlab.sources.matlab_events import load_cells, pair_rows
from followlab.sources.reader import InputFile, Reader
from followlab.sources.settings import SourceSettings
from followlab.sources.waymo import LEADER_CAVEAT
from followlab.tracks.schema import Recording

# The files hold no lengths; this one reproduces the headways of the paper's Table I.
_BEHIND_AV = {"leader_automated": "yes", "leader_length": 5.2}
_BEHIND_HUMAN = {"leader_automated": "no", "split": "extra"}
FILES: dict[str, Mapping[str, object]] = {
    "cf_hv-av_2/train_cf_2.mat": {**_BEHIND_AV, "split": "train", "style": "non_aggressive"},
    "cf_hv-av_2/test_cf_2.mat": {**_BEHIND_AV, "split": "test", "style": "non_aggressive"},
    "cf_hv-av_4/train_cf_4.mat": {**_BEHIND_AV, "split": "train", "style": "aggressive"},
    "cf_hv-av_4/test_cf_4.mat": {**_BEHIND_AV, "split": "test", "style": "aggressive"},
    "cf_hv-hv_3/test_cf_3.mat": _BEHIND_HUMAN,
    "cf_hv-hv_4/test_cf_4.mat": _BEHIND_HUMAN,
}


def read(file: InputFile, source: SourceSettings) -> Iterator[Recording]:
    # Two files share a name, so only the folder tells who leads.
    published_name = "/".join(file.path.absolute().parts[-2:]).lower()
    if published_name not in FILES:
        raise InputError(f"{file.path} is none of the published files: {', '.join(FILES)}.")
    states, next_states = load_cells(file.path, "states"), load_cells(file.path, "next_states")
    if len(states) != len(next_states):
        raise InputError(f"{file.path}: `states` and `next_states` hold different numbers of events.")
    cells = [np.vstack([state, after[-1:]]) for state, after in zip(states, next_states, strict=True)]
    rows = pair_rows(published_name.removesuffix(".mat"), cells).drop(columns="cell")
    yield Recording(file.name, rows.assign(automated="no", **FILES[published_name]), ready_made=True)


READER = Reader(
    patterns=tuple(FILES),
    read=read,
    how_to_get="Run `followlab download waymo_events`.",
    leader_caveat=f"{LEADER_CAVEAT} The published events are selected clusters of drivers, and their vehicle "
    "lengths are assumed, so read the time gap in place of the headway.",
)

import numpy as np
import pytest
from scipy.io import loadmat, savemat

from benchmarks.styles import load_events
from followlab.core.errors import InputError
from followlab.events.roster import make_roster

STEP = ["gap", "speed", "leader_speed"]


def save_cells(path, **variables):
    path.parent.mkdir(exist_ok=True)
    savemat(path, {name: np.array([*cells, None], dtype=object)[:-1] for name, cells in variables.items()})


def made_up_events(count):
    rng = np.random.default_rng(0)
    levels = rng.uniform(5, 20, (count, 3))[:, [0, 1, 2, 1]]
    return [level + rng.normal(0, 0.05, (20 + number % 3, 4)) for number, level in enumerate(levels)]


def assert_unchanged(events, cells):
    assert events["event"].nunique() == len(cells)
    assert np.array_equal(events[STEP], np.concatenate(cells)[:, [0, 1, 3]])


def test_waymo_events_take_split_style_and_leader_from_their_folder(tmp_path):
    cells = made_up_events(3)
    for name in ("CF_HV-AV_4/test_cf_4.mat", "CF_HV-HV_4/test_cf_4.mat"):
        save_cells(
            tmp_path / name, states=[cell[:-1] for cell in cells], next_states=[cell[1:] for cell in cells]
        )
    events = load_events("waymo_events", tmp_path)
    assert_unchanged(events, cells * 2)
    kinds = (
        events[["follower_type", "leader_type", "split", "style"]].drop_duplicates().astype("str").fillna("")
    )
    assert kinds.to_numpy().tolist() == [
        ["human", "av", "test", "aggressive"],
        ["human", "human", "extra", ""],
    ]


def test_ngsim_events_test_on_those_after_the_282nd(tmp_path):
    cells = made_up_events(285)
    save_cells(tmp_path / "testSet.mat", validationData=cells)
    events = load_events("ngsim_events", tmp_path)
    assert_unchanged(events, cells)
    assert events.drop_duplicates("event")["split"].tolist() == ["train"] * 282 + ["test"] * 3


@pytest.mark.parametrize(
    ("variables", "kept_bytes", "message"),
    [
        ({"validationData": made_up_events(3)}, 1000, "is cut or is no MATLAB file"),
        ({"validationData": made_up_events(3)}, 0, "is cut or is no MATLAB file"),
        ({"other": made_up_events(3)}, None, "has no variable `validationData`"),
        ({"validationData": [np.ones((20, 3))]}, None, "four number columns"),
    ],
)
def test_a_bad_file_is_named(tmp_path, variables, kept_bytes, message):
    path = tmp_path / "testSet.mat"
    save_cells(path, **variables)
    path.write_bytes(path.read_bytes()[:kept_bytes])
    with pytest.raises(InputError, match=f"testSet.mat.*{message}"):
        load_events("ngsim_events", tmp_path)


@pytest.mark.parametrize("source", ["waymo_events", "ngsim_events"])
def test_a_missing_folder_says_how_to_get_it(tmp_path, source):
    with pytest.raises(InputError, match=f"followlab download {source}"):
        load_events(source, tmp_path / "absent")


def test_the_published_waymo_events_arrive_unchanged_but_for_one_that_is_there_twice(waymo_data):
    files = [loadmat(path) for path in sorted((waymo_data / "events").glob("*/*.mat"))]
    pairs = [pair for file in files for pair in zip(file["states"][0], file["next_states"][0], strict=True)]
    events = load_events("waymo_events", waymo_data / "events")
    cells = [np.vstack([states, after[-1]]) for states, after in pairs]
    earlier, later = 89 + 23 + 45, 89 + 23 + 24  # events 46 and 25 of train_cf_4.mat, a second apart
    cells[earlier] = np.vstack([cells[earlier][:101], cells[later][91:]])
    del cells[later]
    assert_unchanged(events, cells)
    splits = make_roster(events, "human_behind_av")["split"].value_counts()
    assert (splits["train"] + splits["validation"], splits["test"], splits["extra"]) == (159, 41, 251)


def test_all_published_ngsim_events_arrive_unchanged(real_data):
    events = load_events("ngsim_events", real_data / "ngsim_events")
    assert_unchanged(events, list(loadmat(real_data / "ngsim_events/testSet.mat")["validationData"][:, 0]))
    assert events.groupby("split")["event"].nunique().to_dict() == {"train": 282, "test": 121}

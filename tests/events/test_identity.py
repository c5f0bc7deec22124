"""Who a driver is, and so the split, follows from content; the same driving counts once."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from followlab.events.roster import make_roster
from followlab.sources.settings import SourceSettings
from tests.events.pair_files import STATES, Read, description, pairs, split_of_states, write
from tests.sources.traffic import motorway
from tests.sources.waymo_writers import scenario, write_records

PAIRS = pairs()
WITH_IDS, CONTENT_ALONE = description(), description({"scene": "id", "follower": None})
NAMES = st.lists(
    st.text("abc (1)", min_size=1, max_size=4).map("x{}x".format), min_size=8, max_size=8, unique=True
)


@pytest.mark.slow
@settings(max_examples=25)
@given(NAMES, st.randoms(), st.sampled_from([WITH_IDS, CONTENT_ALONE]), st.integers(0, 99))
def test_no_change_of_files_moves_a_driver_or_puts_a_drive_on_both_sides(
    tmp_path_factory, names, random, table, split_seed
):
    first = PAIRS[PAIRS["time"] <= 22]
    before = Read(write(tmp_path_factory.mktemp("raw"), {"pairs.parquet": first}), table).split(split_seed)

    cut = random.randrange(5, 25)
    files = [
        first[first["id"] < cut].sample(frac=1, random_state=cut),
        first[first["id"] >= cut][::-1],
        first[first["id"] < cut],
        first[first["id"].between(cut - 4, cut + 4) & first["time"].between(4, 15)],
        PAIRS[PAIRS["time"] >= random.randrange(5, 15)],
        pairs(random.randrange(1, 60), seed=1),
    ]
    folders = [random.choice(["", f"{names[6]}/", f"{names[6]}/{names[7]}/"]) for _ in files]
    changed = {
        f"{folder}{name}.parquet": file for folder, name, file in zip(folders, names, files, strict=False)
    }
    after = split_of_states(Read(write(tmp_path_factory.mktemp("raw"), changed), table).split(split_seed))

    assert after.index.is_unique and len(after) == len(PAIRS) + len(files[-1])
    assert after[split_of_states(before).index].tolist() == before["split"].tolist()


def test_with_ids_of_its_own_a_driver_stays_when_earlier_driving_is_added(tmp_path):
    before = Read(write(tmp_path, {"late.parquet": PAIRS[PAIRS["time"] >= 10]})).split()
    after = Read(write(tmp_path, {"early.parquet": PAIRS[PAIRS["time"] <= 20]})).split()
    assert split_of_states(after)[split_of_states(before).index].tolist() == before["split"].tolist()


def test_overlapping_exports_give_the_events_of_the_whole_and_are_named(tmp_path):
    whole = Read(write(tmp_path / "whole", {"a.parquet": PAIRS}), max_duration_s=12)
    later = PAIRS[PAIRS["time"] >= 10].assign(
        id=lambda rows: rows["id"] + 500, time=lambda rows: rows["time"] + 77
    )
    files = {"a.parquet": PAIRS[PAIRS["time"] <= 20], "b.parquet": later}
    both = Read(write(tmp_path / "both", files), max_duration_s=12)
    pd.testing.assert_frame_equal(*(read.events.drop(columns="origin") for read in (both, whole)))
    assert both.left_out[["file", "steps"]].to_numpy().tolist() == [["b", 101]] * 30
    assert both.funnel.set_index("rule").loc["not read twice", "steps_removed"] == 30 * 101


def test_a_copy_saved_with_two_decimals_counts_once(tmp_path):
    events = Read(write(tmp_path, {"a.parquet": PAIRS, "export.csv": PAIRS.round(2)})).events
    assert sorted(events["gap"]) == sorted(PAIRS["gap"])


def test_other_driving_under_the_same_ids_is_of_other_drivers(tmp_path):
    other = pairs(seed=1).assign(id=PAIRS["id"])
    assert Read(write(tmp_path, {"a.csv": PAIRS, "b.csv": other})).events["driver"].nunique() == 60


def test_drives_that_only_begin_alike_are_both_kept_and_stay_together(tmp_path):
    late = (PAIRS["time"] - 24).clip(0)
    fork = PAIRS.assign(
        id=PAIRS["id"] + 500, gap=PAIRS["gap"] + late**2 / 10, speed=PAIRS["speed"] - late / 5
    )
    events = Read(write(tmp_path, {"a.csv": PAIRS, "b.csv": fork})).events
    assert events["event"].nunique() == 60 and events["driver"].nunique() == 30


def test_sliding_windows_in_one_file_are_one_event(tmp_path):
    windows = [
        PAIRS[PAIRS["time"].between(at, at + 20)].assign(id=lambda rows, at=at: rows["id"] + 100 * at)
        for at in (0, 5, 10)
    ]
    assert sorted(Read(write(tmp_path, {"a.parquet": pd.concat(windows)})).events["gap"]) == sorted(
        PAIRS["gap"]
    )


def test_an_excerpt_of_pairs_at_another_rate_is_known(tmp_path):
    fast = pairs(rate=25)
    events = Read(write(tmp_path, {"a.parquet": fast, "b.parquet": fast[fast["time"] > 2.01]})).events
    assert events["event"].nunique() == 30


def test_the_names_of_two_renumbered_copies_do_not_decide_their_split(tmp_path):
    copy = PAIRS.assign(id=PAIRS["id"] + 500)
    alone = split_of_states(Read(write(tmp_path / "alone", {"a.parquet": PAIRS})).split())
    for name in "az":
        both = Read(write(tmp_path / name, {f"{name}.parquet": PAIRS, "m.parquet": copy})).split()
        assert split_of_states(both)[alone.index].equals(alone)


def test_a_label_on_some_rows_stands_for_the_whole_pair(tmp_path):
    marks = {
        "person": "P" + (PAIRS["id"] % 10).astype(str),
        "part": np.where(PAIRS["id"] % 10 < 2, "test", "train"),
    }
    table = PAIRS.assign(**marks)
    table[list(marks)] = table[list(marks)].where(table["time"].isin([3, 20]))
    events = Read(
        write(tmp_path, {"a.csv": table}), description({"driver": "person", "split": "part"})
    ).events
    assert (events["event"].nunique(), events["driver"].nunique()) == (30, 10)
    assert (events["split"] == "test").sum() == 6 * 301


def test_a_fiftieth_scene_moves_no_one(tmp_path):
    trips = pairs(50, 5).assign(site=lambda rows: rows["id"] // 1 % 50)
    before = Read(write(tmp_path, {"a.csv": trips[trips["site"] < 49]})).split()
    after = Read(write(tmp_path, {"a.csv": trips})).split()
    assert split_of_states(after)[split_of_states(before).index].tolist() == before["split"].tolist()


def test_a_named_person_is_one_driver_across_scenes_and_files(tmp_path):
    trips = pairs(48, 5).assign(
        site=lambda rows: rows["id"], person=lambda rows: "P" + (rows["id"] % 12).astype(str)
    )
    files = {"a.csv": trips[trips["id"] < 20], "b.csv": trips[trips["id"] >= 20]}
    events = Read(write(tmp_path, files), description({"driver": "person"})).split()
    assert set(events["driver"]) == set(trips["person"])
    assert events.groupby("driver")["split"].nunique().max() == 1


def test_a_test_driver_s_extra_events_are_not_learned_from(tmp_path):
    trips = PAIRS.assign(person=PAIRS["id"] % 15, part=np.where(PAIRS["id"] < 15, "train", "extra"))
    events = Read(
        write(tmp_path, {"a.csv": trips}), description({"driver": "person", "split": "part"})
    ).split()
    drivers = {split: set(own) for split, own in events.groupby("split")["driver"]}
    assert drivers["extra"] == drivers["train"] | drivers["validation"] and drivers["test"]


def test_an_event_is_cut_where_its_split_changes(tmp_path):
    table = PAIRS.assign(part=np.where(PAIRS["time"] < 21, "train", "test"))
    events = Read(write(tmp_path, {"a.parquet": table}), description({"split": "part"})).split()
    assert sorted(events.loc[events["split"] == "test", "gap"]) == sorted(
        table["gap"][table["part"] == "test"]
    )
    own = table.assign(
        event=table["id"], scene="a", follower=table["id"], split=table["part"], leader_length=4.5
    )
    roster = make_roster(own.assign(follower_type="human", leader_type="human"))
    assert roster.groupby(roster["split"] == "test")["duration_s"].size().tolist() == [30, 30]


def test_driving_that_a_source_marks_both_ways_is_only_tested(tmp_path):
    files = {"a.csv": PAIRS.assign(part="train"), "b.csv": PAIRS[PAIRS["id"] < 10].assign(part="test")}
    events = Read(write(tmp_path, files), description({"split": "part"})).events
    assert events.groupby("split")["event"].nunique().to_dict() == {"test": 10, "train": 20}


def test_windows_of_one_waymo_scene_give_each_follower_once(tmp_path):
    traffic = motorway(vehicles=3, lanes=(1,)).query("5 <= time < 24")

    def read(name, windows):
        records = []
        for start, length in windows:
            rows = traffic[traffic["time"].between(start - 0.01, start + length - 0.09)]
            renamed = rows.assign(time=rows["time"] - start, track=rows["track"] + 100 * start)
            records.append(scenario(renamed, f"window{start}").SerializeToString())
        raw = write_records(tmp_path / f"{name}.tfrecord", records)
        return Read(raw, source=SourceSettings(format="waymo_motion"), min_duration_s=8).events

    whole, windows = read("whole", [(5, 18.1)]), read("windows", [(start, 9.1) for start in range(14, 4, -1)])
    assert windows["driver"].nunique() == whole["driver"].nunique() == 2
    np.testing.assert_allclose(windows[STATES], whole[STATES], atol=0.02)


def test_a_table_without_drivers_is_split_by_its_content():
    events = PAIRS.assign(event=PAIRS["id"], follower=PAIRS["id"], scene="one", leader_length=4.5)
    events = events.assign(follower_type="human", leader_type="human")
    renamed = events.assign(scene="other", follower=events["id"] + 7)
    assert make_roster(events)["split"].equals(make_roster(renamed)["split"])
    twice = pd.concat([events, renamed.assign(event=events["id"] + 100)])
    assert len(make_roster(twice)) == 30


@pytest.mark.parametrize("changes", [{"min_speed_kmh": 33}, {"max_duration_s": 7}])
def test_the_extraction_rules_move_no_one(tmp_path, changes):
    usual, other = (
        Read(write(tmp_path, {"a.csv": PAIRS}), CONTENT_ALONE, **rules) for rules in ({}, changes)
    )
    assert set(other.events["driver"]) <= set(usual.events["driver"])

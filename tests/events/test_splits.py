import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from followlab.core.errors import InputError, Unsupported
from followlab.events.splits import assign_folds, assign_splits, summarise_splits


def make_events(followers, events_each=1):
    return pd.DataFrame(
        {
            "event": f"{follower}-{event}",
            "scene": "s",
            "follower": str(follower),
            "driver": f"s0/{follower}",
            "time": time,
        }
        for follower in range(followers)
        for event in range(events_each)
        for time in (0.0, 30.0)
    )


def test_shares_are_65_15_20():
    shares = assign_splits(make_events(4000)).value_counts(normalize=True)
    assert shares.to_dict() == pytest.approx({"train": 0.65, "validation": 0.15, "test": 0.20}, abs=0.02)


def test_added_data_moves_no_event_but_the_split_seed_does():
    few, many = make_events(100), make_events(300)
    assert assign_splits(few).equals(assign_splits(many)[: len(few)])
    assert not assign_splits(few).equals(assign_splits(few, split_seed=1))


def test_the_data_s_own_ids_decide_unless_they_are_the_same_in_every_file():
    events = make_events(300)
    first, second = (events.assign(driver=events["driver"] + f"#{digest * 12}") for digest in "ab")
    assert assign_splits(first).equals(assign_splits(second))
    loggers = events.assign(driver="1/1#" + events["follower"].str.zfill(12))
    assert assign_splits(loggers).value_counts(normalize=True)["test"] == pytest.approx(0.2, abs=0.06)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(followers=st.integers(3, 12), split_seed=st.integers(0, 1000))
def test_a_handful_of_drivers_fills_every_split_and_none_is_torn(followers, split_seed):
    events = make_events(followers, events_each=2).sample(frac=1, random_state=split_seed)
    split = assign_splits(events, split_seed)
    assert set(split) == {"train", "validation", "test"}
    assert split.groupby(events["driver"]).nunique().max() == 1
    assert split.sort_index().equals(assign_splits(events.sort_index(), split_seed))


def test_two_drivers_are_refused_with_a_way_out():
    with pytest.raises(Unsupported, match=r"2 driver\(s\) cannot fill.*widen `pairs`"):
        assign_splits(make_events(2, events_each=5))


def test_a_sources_split_wins_and_validation_is_carved_from_its_train():
    events = make_events(1000)
    own = pd.cut(events["follower"].astype(int), [-1, 799, 899, 999], labels=["train", "test", "extra"])
    split = assign_splits(events.assign(split=own))
    assert split[own != "train"].tolist() == own[own != "train"].tolist()
    carved = split[own == "train"].value_counts(normalize=True).to_dict()
    assert carved == pytest.approx({"train": 65 / 80, "validation": 15 / 80}, abs=0.03)


def test_a_complete_split_is_left_alone():
    own = ["train"] * 16 + ["validation"] * 2 + ["test"] * 2
    assert assign_splits(make_events(10).assign(split=own)).tolist() == own


def test_folds_are_balanced_and_keep_drivers_whole():
    events = pd.concat([make_events(20), make_events(3, events_each=4)]).drop_duplicates(ignore_index=True)
    fold = assign_folds(events, 4)
    assert fold.groupby(events["driver"]).nunique().max() == 1
    sizes = events["event"].groupby(fold).nunique()
    assert sizes.index.tolist() == [0, 1, 2, 3]
    assert sizes.max() - sizes.min() <= 1
    assert not fold.equals(assign_folds(events, 4, split_seed=1))


def test_more_folds_than_drivers_are_refused():
    with pytest.raises(InputError, match="between 2 and the 3 drivers"):
        assign_folds(make_events(3), 4)


@pytest.mark.parametrize(("followers", "warned"), [(12, True), (200, False)])
def test_the_summary_counts_everything_and_flags_a_small_test_set(followers, warned):
    events = make_events(followers, events_each=2).drop_duplicates("event").assign(duration_s=30)
    summary = summarise_splits(events.assign(split=assign_splits(events))).set_index("split")
    assert summary[["drivers", "events", "minutes"]].sum().tolist() == [followers, 2 * followers, followers]
    assert ("folds" in summary.loc["test", "note"]) == warned

import numpy as np
import pandas as pd
import pytest

from followlab.core.errors import InputError, Unsupported
from followlab.pareto.encounters.egos import analysed, choose_egos, list_vehicles
from tests.pareto.traffic import encounters, table, track, trio, trios


def choose(tracks, egos, max_steps=10**6, compared_steps=10**6):
    return choose_egos([list_vehicles(tracks)], egos, max_steps, compared_steps, 0)


@pytest.mark.parametrize(
    "egos, roles",
    [
        ("automated", {"ahead": "compared", "av": "ego", "behind": "compared"}),
        ("human", {"ahead": "ego", "av": "compared", "behind": "ego"}),
        ("all", {"ahead": "ego", "av": "ego", "behind": "ego"}),
        (["s:behind"], {"av": "compared", "behind": "ego"}),
        ("ahead", {"ahead": "ego", "av": "compared"}),
    ],
)
def test_the_other_kind_of_driver_is_compared(egos, roles):
    assert choose(trio(), egos).set_index("ego")["role"].to_dict() == roles


def test_a_source_with_no_av_names_the_parameter():
    with pytest.raises(Unsupported, match="no automated vehicle.*egos=human"):
        choose(trio().assign(automated="unknown"), "automated")


def test_ready_made_pairs_are_unsupported():
    with pytest.raises(Unsupported, match="ready-made"):
        list_vehicles(trio().assign(ready_made=True))


def test_an_unknown_id_is_named():
    with pytest.raises(InputError, match="of this source: 57"):
        choose(trio(), ["av", 57])


def test_parked_cars_are_counted_and_pedestrians_are_never_egos():
    tracks = table(
        trio(), track("parked", np.zeros(30), 5), track("walker", np.arange(30) / 7, 9, kind="pedestrian")
    )
    left_out = choose(tracks, "all").set_index("ego")["left_out"].to_dict()
    assert left_out == {"ahead": "", "av": "", "behind": "", "parked": "vehicle never moves"}


def test_past_the_budget_whole_vehicles_are_sampled_and_the_rest_counted():
    chosen = choose(trios(6), "automated", max_steps=400, compared_steps=0)
    assert (analysed(chosen)["steps"].sum(), chosen["steps"].sum()) == (450, 900)


def test_only_the_frames_driven_automatically_are_an_avs():
    tracks = trio()
    tracks.loc[(tracks["track"] == "av") & tracks["frame"].between(100, 199), "automated"] = "no"
    steps, _ = encounters(tracks)
    assert steps["time"].tolist() == (np.r_[0:100, 200:300] / 10).tolist()
    pd.testing.assert_series_equal(steps["stretch_step"], pd.Series(np.r_[0:100, 0:100]), check_names=False)

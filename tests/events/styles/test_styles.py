import numpy as np
import pandas as pd
import pytest

from benchmarks.styles import DEMO, find_styles, load_events, recovery
from followlab.core.errors import InputError
from followlab.events.index import steps_of
from followlab.events.roster import make_roster
from followlab.events.style_settings import StyleSettings
from followlab.events.styles.clusters import fit_styles
from followlab.events.styles.features import FEATURES, measure_features
from followlab.events.styles.stability import single_cloud
from followlab.events.styling import Styling, fit_styling, style_points, style_summary, style_table

QUICK = StyleSettings(resamples=10)
CALM = [12, 9, 10.5, 1, 0.3, 0.3, 22, 2.7]
PUSHY = [12, 9, 10.5, 1, 0.6, 0.6, 11, 1.5]


def index_of(*clusters, spread=0.05):
    """Events scattered around each (centre, count)."""
    centres = np.concatenate([np.tile(centre, (count, 1)) for centre, count in clusters])
    values = centres * np.random.default_rng(0).lognormal(0, spread, centres.shape)
    names = [f"{number:04}" for number in range(len(values))]
    ids = dict.fromkeys(["event", "scene", "follower", "driver"], names)
    return pd.DataFrame(values, columns=FEATURES).assign(**ids, split="train", own_style=None)


@pytest.fixture(scope="module")
def demo_events():
    return load_events("demo", DEMO)


def test_features_of_known_events():
    events = pd.DataFrame(
        {
            "event": ["moving"] * 4 + ["stopped"] * 2,
            "speed": [10.0, 10.1, 10.3, 10.0, 0, 0],
            "gap": [14.2, 16.2, 15.2, 15.2, 2, 2],
            "leader_length": 5.0,
        }
    )
    features = measure_features(events)
    assert features.loc["moving"].tolist() == pytest.approx([10.3, 10, 10.1, 0.015**0.5, 1.5, 3, 15.2, 2])
    assert features.loc["stopped"].tolist() == [0, 0, 0, 0, 0, 0, 2, 7]


def test_styles_are_named_by_their_statistics_and_outliers_are_set_aside():
    index = index_of((CALM, 60), (PUSHY, 60), ([40, 2, 25, 9, 0.45, 0.45, 16, 2.1], 4))
    style = fit_styles(index, QUICK).label(index)
    assert style.fillna("aside").tolist() == ["non_aggressive"] * 60 + ["aggressive"] * 60 + ["aside"] * 4


def test_styles_do_not_follow_the_speed_of_traffic():
    fast = np.array([2.5, 2.5, 2.5, 2.5, 1, 1, 1.2, 0.9])
    index = index_of((CALM, 30), (fast * CALM, 30), (PUSHY, 30), (fast * PUSHY, 30))
    assert fit_styles(index, QUICK).label(index).tolist() == ["non_aggressive"] * 60 + ["aggressive"] * 60


def test_units_and_row_order_change_no_style():
    index = index_of((CALM, 50), (PUSHY, 50), spread=0.25)
    other = index.assign(spacing=index["spacing"] / 0.3048).sample(frac=1, random_state=0)
    assert fit_styles(other, QUICK).label(other).sort_index().equals(fit_styles(index, QUICK).label(index))


def test_stability_tells_real_styles_from_a_single_cloud():
    real = fit_styling(index_of((CALM, 50), (PUSHY, 50)), QUICK)
    cloud = fit_styling(index_of((CALM, 100)), QUICK)
    assert real.stability["mean"] > 0.98
    assert cloud.stability["mean"] < 0.85
    assert real.distinct and real.verdict is None
    assert "only two halves of one cloud" in cloud.verdict
    summary = style_summary(style_points(index_of((CALM, 100)), cloud), cloud)
    assert summary["distinct"] is False
    assert summary["single_cloud"]["mean"] == pytest.approx(summary["stability"]["mean"], abs=0.1)


def test_a_skewed_cloud_is_no_pair_of_styles():
    assert not fit_styling(index_of((CALM, 200), spread=0.8), QUICK).distinct


def test_the_single_cloud_keeps_the_covariance_within_and_between_drivers():
    people = index_of((CALM, 1000), (PUSHY, 1000))
    index = people.loc[people.index.repeat(3)].reset_index(drop=True)
    index["spacing"] += np.random.default_rng(1).normal(0, 2, len(index))
    cloud = single_cloud(index, np.random.default_rng(0))
    assert cloud["spacing"].groupby(cloud["driver"]).var().mean() == pytest.approx(4, rel=0.1)
    assert cloud[FEATURES].std().tolist() == pytest.approx(index[FEATURES].std().tolist(), rel=0.06)
    assert cloud[FEATURES].corr().to_numpy() == pytest.approx(index[FEATURES].corr().to_numpy(), abs=0.08)


def test_a_style_model_without_the_single_cloud_loads_and_has_no_verdict():
    index = index_of((CALM, 100))
    styling = fit_styling(index, QUICK)
    earlier = Styling(**styling.model_dump(exclude={"single_cloud"}))
    assert earlier.label(index).equals(styling.label(index))
    assert (earlier.distinct, earlier.verdict) == (None, None)


@pytest.mark.parametrize(
    ("index", "reason"),
    [
        (index_of((CALM, 10), (PUSHY, 10)), "20 training events of 20 drivers are too few"),
        (index_of((CALM, 50), (PUSHY, 50)).assign(driver=["a", "b"] * 50), "of 2 drivers"),
        (index_of((CALM, 50), spread=0), "the same features"),
        (index_of((CALM, 99), (PUSHY, 1), spread=0), "No two clusters hold 5%"),
    ],
)
def test_without_styles_there_is_group_all_and_a_reason(index, reason):
    styling = fit_styling(index, QUICK)
    points = style_points(index, styling)
    assert style_table(points)["group"].tolist() == ["all"]
    assert reason in style_summary(points, styling)["reason"]


def test_a_sources_labels_win_and_agreement_is_reported():
    own = ["aggressive"] * 10 + ["non_aggressive"] * 40 + ["aggressive"] * 49 + [None]
    index = index_of((CALM, 50), (PUSHY, 50)).assign(own_style=own)
    styling = fit_styling(index, QUICK)
    points = style_points(index, styling)
    assert style_summary(points, styling)["agreement"] == {"share": 89 / 99, "events": 99}
    counts = style_table(points).set_index("group")["events"].to_dict()
    assert counts == {"all": 100, "non_aggressive": 40, "aggressive": 59, "set_aside": 1}


def test_test_and_extra_events_shape_no_style():
    index = index_of((CALM, 50), (PUSHY, 50), (np.multiply(PUSHY, 3), 40))
    index.loc[100:, "split"] = ["test", "extra"] * 20
    styling = fit_styling(index, QUICK)
    assert styling == fit_styling(index[:100], QUICK)
    assert styling == Styling.model_validate_json(styling.model_dump_json())


def test_every_kind_of_pair_sees_the_same_splits(demo_events):
    everyone = make_roster(demo_events, "all").set_index("event")
    behind_av = make_roster(demo_events, "human_behind_av").set_index("event")
    assert 0 < len(behind_av) < len(everyone)
    assert behind_av["split"].equals(everyone.loc[behind_av.index, "split"])


def test_labelled_steps_are_unchanged_and_name_no_other_event(demo_events):
    index = make_roster(demo_events).query("split == 'test'")
    steps = steps_of(demo_events, index, index["follower"])
    assert steps["event"].cat.categories.tolist() == index["event"].tolist()
    assert steps["style"].tolist() == steps["follower"].tolist()
    assert steps["gap"].tolist() == demo_events.loc[demo_events["event"].isin(index["event"]), "gap"].tolist()


def test_extra_events_alone_are_refused(demo_events):
    with pytest.raises(InputError, match="marked `extra`"):
        make_roster(demo_events.assign(split="extra"))


def test_the_demos_true_styles_are_found(demo_events):
    points, styling = find_styles(demo_events, resamples=10)
    found = recovery(points)
    assert styling.distinct
    assert found["drivers"] > 250
    assert found["clustered"] >= 0.7
    assert found["true_style"] >= 0.9


def test_table_one_of_the_paper(waymo_data):
    points, _ = find_styles(load_events("waymo_events", waymo_data / "events"), resamples=1)
    table = style_table(points).set_index("group").loc[["non_aggressive", "aggressive"]]
    # Two of the paper's 112 aggressive events are the same driving, and count once here.
    assert table["drivers"].tolist() == [89, 111]
    calm, aggressive = table[["max_speed", "min_speed", "mean_speed", "speed_sd", "spacing"]].to_numpy()
    assert calm == pytest.approx([12.407, 8.881, 10.768, 1.019, 21.657], abs=0.001)
    assert aggressive == pytest.approx([12.153, 6.288, 9.025, 1.787, 14.094], abs=0.025)
    close = table[["acceleration", "deceleration", "headway"]].to_numpy()
    assert close == pytest.approx(np.array([[0.287, 0.240, 2.745], [0.494, 0.471, 2.239]]), abs=0.02)

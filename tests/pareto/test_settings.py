import pytest
from pydantic import ValidationError

from followlab.pareto.settings import ParetoSettings


def test_an_entry_changes_only_what_it_names():
    settings = ParetoSettings(metrics={"jerk": {"limit": None}}, zones={"rear": {"range_m": 70}})
    assert (settings.metrics["jerk"].limit, settings.metrics["jerk"].flag) == (None, 2.5)
    assert (len(settings.zones), settings.zones["rear"].from_deg) == (8, 112.5)
    assert ParetoSettings(**settings.model_dump(mode="json")) == settings


@pytest.mark.parametrize(
    "given, message",
    [
        ({"objectives": {"safety": ["ttc"]}}, "objectives name 'ttc'"),
        ({"metrics": {"ttc": {}}}, "needs a function"),
        ({"metrics": {"safety": {"function": "a:b"}}}, "another name"),
        ({"zones": {"rear": {"to_deg": 0}}}, "must exceed"),
        ({"follower": {"min_delay_s": 5}}, "below max_delay_s"),
    ],
)
def test_a_mistake_is_named(given, message):
    with pytest.raises(ValidationError, match=message):
        ParetoSettings(**given)

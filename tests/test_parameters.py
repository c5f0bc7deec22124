from pathlib import Path
from typing import get_args

import pytest
import yaml

from followlab.cli.scaffold import make_project
from followlab.core.errors import InputError
from followlab.events.schema import PAIRS
from followlab.parameters import Pairs
from followlab.settings import CONFIG_LOADER_ARGS, ProjectConfigLoader
from followlab.sources.registry import READERS

CONF = Path(__file__).parents[1] / "conf"


def read(env=None, **given):
    return ProjectConfigLoader(CONF, env, runtime_params=given, **CONFIG_LOADER_ARGS).parameters


@pytest.mark.parametrize("source", READERS)
def test_every_source_has_parameters_that_a_run_record_restores(source):
    parameters = read(source, **{"source": {"table": {"length_unit": "m"}}} if source == "table" else {})
    assert (parameters.source.format, parameters.name) == (source, source)
    assert parameters.model_validate(parameters.model_dump(mode="json", round_trip=True)) == parameters


def test_the_template_of_a_table_declares_no_unit_for_the_user():
    with pytest.raises(InputError, match="set source.table.length_unit to m or ft"):
        read("table")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"width": 1_000_000}, "grpo.width.*2048"),
        ({"windows": 1_000_000_000}, "grpo.windows.*100000"),
        ({"windows": 100_000, "width": 2048}, "windows x group_size x width"),
    ],
)
def test_a_size_that_would_take_all_memory_is_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        read(grpo=settings)


def test_a_working_folder_gets_the_datasets_that_its_catalog_lacks_and_keeps_its_own(tmp_path):
    make_project(tmp_path)
    entry = {"type": "followlab.workflow.VersionedDataset", "dataset": "pandas.CSVDataset"}
    own = {"funnel": entry | {"filepath": "02_intermediate/mine.csv"}}
    (tmp_path / "conf/base/catalog_events.yml").write_text(yaml.safe_dump(own))
    catalog = ProjectConfigLoader(tmp_path / "conf", **CONFIG_LOADER_ARGS)["catalog"]
    assert catalog["events"]["filepath"] == "data/03_primary/demo/events.parquet"
    assert not [name for name in catalog if name.startswith("{")]  # `xgboost.scores` stays the user's
    assert catalog["funnel"]["filepath"] == "data/02_intermediate/demo/mine.csv"


def test_a_built_in_source_needs_no_folder(tmp_path):
    (tmp_path / "base").mkdir()
    (tmp_path / "base/parameters.yml").touch()
    given = {"source": {"title": "Mine"}}
    source = ProjectConfigLoader(
        tmp_path, "highd", runtime_params=given, **CONFIG_LOADER_ARGS
    ).parameters.source
    assert (source.format, source.title) == ("highd", "Mine")


def test_an_override_keeps_its_siblings():
    parameters = read(source={"title": "Mine"}, groups="all", name=2024, egos=57)
    assert parameters.source.label == "Mine (simulated)"
    assert (parameters.groups, parameters.name, parameters.egos) == (["all"], "2024", 57)


def test_pairs_are_those_of_the_event_table():
    assert set(get_args(Pairs)) == set(PAIRS)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"warmup": 1}, "Did you mean 'warmup_s'"),
        ({"iqlearn": {"round": 1}}, "Did you mean 'iqlearn.rounds'"),
        ({"ppo": {"reward": {"gapp": 1}}}, "Did you mean 'ppo.reward.gap'"),
        ({"groups": "agressive"}, "Did you mean 'aggressive'"),
        ({"models": ["idm", "lsmt"]}, "'lsmt', which is no model. Did you mean 'lstm'"),
        ({"model": "idm"}, "Did you mean 'models'"),
        ({"folds": 1}, "2 or more"),
        ({"seeds": 0}, "'seeds' cannot be 0"),
        ({"warmup_s": float("nan")}, "finite"),
        ({"device": "gpu"}, "cpu, mps, cuda"),
        ({"custom": {"idm": {"driver": "json:loads"}}}, "built-in algorithm"),
        ({"custom": {"mine": {"driver": "no_such.module:Driver"}}}, "no module 'no_such.module'"),
        ({"custom": {"mine": {"drivr": "json:loads"}}}, "Did you mean 'custom.mine.driver'"),
    ],
)
def test_a_mistake_is_explained(given, message):
    with pytest.raises(InputError, match=message):
        read(**given)

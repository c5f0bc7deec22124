import pytest
import yaml

from followlab.cli.scaffold import package_name
from followlab.core.errors import InputError
from followlab.settings import CONFIG_LOADER_ARGS, ProjectConfigLoader
from tests.cli.test_commands import followlab, snapshot

PYPROJECT = """# mine
[tool.kedro]
package_name = "followlab"
project_name = "followlab"
kedro_init_version = "1.7.0"
source_dir = "."
"""
UNTOUCHED = """event_parts:
  type: followlab.storage.datasets.Partitioned
  filepath: 02_intermediate/event_parts.json

"""
EDITED = """# Ours go to the lab's folder.
events:
  type: followlab.storage.datasets.Table  # big
  filepath: 03_primary/ours.parquet

funnel: {type: "followlab.storage.datasets.Table", filepath: 02_intermediate/funnel.csv}
notes: &notes
  type: text.TextDataset
  filepath: notes.txt
again: *notes
"""


@pytest.fixture
def old(tmp_path):
    (base := tmp_path / "old one/conf/base").mkdir(parents=True)
    (base.parents[1] / "pyproject.toml").write_text(PYPROJECT)
    base.with_name("demo").mkdir()
    (base / "parameters.yml").write_text("seeds: 3  # enough\n")
    (base / "catalog_events.yml").write_text(UNTOUCHED + EDITED, newline="\r\n")
    (base / "catalog_more.yml").write_text(
        "raw:\n  type: followlab.storage.inputs.Raw\n  metadata: {kedro-viz: {layer: raw}}\n"
    )
    return base.parents[1]


def catalog(folder):
    return ProjectConfigLoader(folder / "conf", **CONFIG_LOADER_ARGS)["catalog"]


def test_an_update_keeps_edits_and_drops_what_the_package_brings(old):
    with pytest.raises(InputError, match="older followlab. Run `followlab init --update`"):
        catalog(old)
    assert "Removed conf/base/catalog_more.yml" in followlab("init", "--update", old)
    text = (old / "conf/base/catalog_events.yml").read_text()
    assert text.startswith("# Ours go") and "# big" in text
    assert list(yaml.safe_load(text)) == ["events", "funnel", "notes", "again"]
    entries = catalog(old)
    assert entries["events"]["filepath"] == "data/03_primary/demo/ours.parquet"
    assert (entries["events"]["dataset"], entries["funnel"]["dataset"]) == (
        "pandas.ParquetDataset",
        "pandas.CSVDataset",
    )
    assert (old / "conf/base/parameters.yml").read_text() == "seeds: 3  # enough\n"
    assert (old / "pyproject.toml").read_text().startswith('# mine\n[tool.kedro]\npackage_name = "old_one"')
    assert (old / "src/old_one/settings.py").exists() and not (old / "data").exists()

    before = snapshot(old)
    followlab("init", "--update", old)
    assert snapshot(old) == before


def test_a_catalog_that_cannot_be_read_stops_the_update_before_any_change(old):
    (old / "conf/base/catalog_z.yml").write_text("x: [followlab.storage.datasets.Table")
    before = snapshot(old)
    assert "catalog_z.yml cannot be read" in followlab("init", "--update", old, code=1)
    assert snapshot(old) == before


def test_there_is_nothing_to_update_outside_a_project(tmp_path):
    assert "no working folder" in followlab("init", "--update", tmp_path, code=1)
    assert not snapshot(tmp_path)


@pytest.mark.parametrize(
    ("folder", "package"),
    [
        ("My Study-2", "my_study_2"),
        ("2024", "study"),
        ("路", "study"),
        ("json", "json_project"),
        ("class", "class_project"),
        ("followlab", "followlab_project"),
    ],
)
def test_a_package_is_named_after_its_folder_and_hides_no_module(tmp_path, folder, package):
    assert package_name(tmp_path / folder) == package

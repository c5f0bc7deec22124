import pandas as pd
import pytest

from followlab.pipelines.clustering.pipeline import create_pipeline


def test_nothing_of_the_test_set_leads_to_training_events():
    assert "training_events" not in create_pipeline().from_inputs("test_roster").all_outputs()
    assert "test_events" in create_pipeline().outputs()


@pytest.mark.slow
def test_the_demo_is_split_and_styled(kedro_run, tmp_path):
    run = kedro_run("--pipeline=clustering")
    assert run.returncode == 0, run.stdout + run.stderr

    def stored(name):
        return next(path for path in (tmp_path / "out").rglob(name) if path.is_file())

    training, test = (pd.read_parquet(stored(f"{part}_events.parquet")) for part in ("training", "test"))
    table = pd.read_csv(stored("style_table.csv"), index_col="group")
    assert set(training["split"]) == {"train", "validation"}
    assert not set(training["driver"]) & set(test["driver"])
    assert set(test["style"].dropna()) == {"non_aggressive", "aggressive"}
    assert table.loc["all", "events"] == training["event"].nunique() + test["event"].nunique()
    assert set(table["data"]) == {"demo (simulated)"}

import importlib.metadata
import inspect
import re
import subprocess
import sys

import pytest

import followlab

NAMES = {
    *("load", "run", "read_events", "train", "drive", "follow", "score", "compare", "calibrate"),
    *("Driver", "as_driver", "load_driver", "save_driver", "load_reward", "Algorithm"),
}


def modules_after(code, folder):
    command = [sys.executable, "-c", f"import followlab, sys; {code}; print(*sys.modules)"]
    return set(subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout.split())


def test_the_import_registers_the_environment_and_loads_nothing_heavy(tmp_path):
    modules = modules_after("import gymnasium; gymnasium.spec('followlab/CarFollowing-v0')", tmp_path)
    assert not modules & {"torch", "pandas", "kedro", "numba", "pydantic"}
    assert [name for name in modules if name.startswith("followlab")] == ["followlab"]


@pytest.mark.slow
def test_the_demo_is_driven_and_compared_with_no_project_and_no_kedro(tmp_path):
    code = (
        "import gymnasium; assert gymnasium.make('followlab/CarFollowing-v0').reset()[1]['event'];"
        "assert len(followlab.compare(['speed_match'], followlab.read_events(source='demo'))) == 1"
    )
    assert "kedro" not in modules_after(code, tmp_path)
    assert not list(tmp_path.iterdir())


def test_the_names_are_listed():
    assert set(followlab.__all__) == {*NAMES, "__version__"} <= set(dir(followlab))
    assert followlab.__version__ == importlib.metadata.version("followlab")


@pytest.mark.parametrize("name", sorted(NAMES))
def test_every_argument_is_documented(name):
    thing = getattr(followlab, name)
    text = inspect.getdoc(thing)
    arguments = re.split(r"\n(?:Args|Attributes):\n", text)[1].partition("\nReturns:")[0]
    signature = inspect.signature(thing.__init__ if inspect.isclass(thing) else thing)
    assert re.findall(r"(?m)^    \**(\w+): \S", arguments) == [p for p in signature.parameters if p != "self"]
    assert signature.return_annotation in (None, "None") or "\nReturns:\n" in text

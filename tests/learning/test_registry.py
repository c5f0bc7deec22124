import subprocess
import sys

import pytest

from followlab.core.errors import InputError
from followlab.core.imports import resolve
from followlab.drivers.base import Driver, Model
from followlab.learning.algorithm import Algorithm
from followlab.learning.registry import ALGORITHMS

EVERY_COMMAND = """
import sys
import followlab.learning.registry, followlab.parameters
from followlab.pipeline_registry import register_pipelines
register_pipelines()
print(*sys.modules)
"""


def test_what_every_command_imports_is_light():
    loaded = subprocess.check_output([sys.executable, "-c", EVERY_COMMAND], text=True).split()
    assert "followlab.learning.algorithms.iqlearn" in loaded
    assert not {"torch", "numba", "scipy", "sklearn", "matplotlib"} & set(loaded)


@pytest.mark.parametrize("algorithm", ALGORITHMS.values(), ids=ALGORITHMS)
def test_the_declared_paths_lead_to_code(algorithm):
    assert issubclass(resolve(algorithm.driver), Driver)
    assert not algorithm.reward or issubclass(resolve(algorithm.reward), Model)
    assert all(callable(resolve(step.function)) for step in (*algorithm.steps, algorithm.sumo) if step)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"learn": lambda task, settings: None}, "top level of a module"),
        ({"settings": dict}, "subclass of LearnerSettings"),
        ({"colour": "red"}, "#rrggbb"),
        ({"driver": Driver}, "import path"),
    ],
)
def test_a_wrong_declaration_is_refused_at_once(arguments, message):
    with pytest.raises(InputError, match=message):
        Algorithm(**{"learn": ALGORITHMS["idm"].learn} | arguments)

"""Importing followlab leaves the process as it was."""

import subprocess
import sys

import pytest

# Libraries change such state themselves, so a change counts only if importing ours anew repeats it.
CHECK = """
import importlib, logging, os, pkgutil, sys, warnings

def import_all():
    package = importlib.import_module("followlab")
    for module in pkgutil.walk_packages(package.__path__, "followlab."):
        importlib.import_module(module.name)

import_all()
for name in [name for name in sys.modules if name.partition(".")[0] == "followlab"]:
    del sys.modules[name]
import gymnasium, matplotlib, numpy, pandas, torch
del gymnasium.registry["followlab/CarFollowing-v0"]
warnings.resetwarnings()
matplotlib.rcdefaults()
torch.manual_seed(1)
numpy.random.seed(1)
torch.set_num_threads(3)
os.environ.clear()

def state():
    return {
        "warnings": list(warnings.filters),
        "environment": dict(os.environ),
        "path": list(sys.path),
        "logging": (logging.root.level, list(logging.root.handlers)),
        "matplotlib": dict.copy(matplotlib.rcParams),
        "torch": (torch.get_num_threads(), torch.get_rng_state().tolist(), torch.get_default_dtype()),
        "numpy": numpy.random.get_state()[1].tolist(),
    }

before = state()
import_all()
print(*(key for key, value in state().items() if value != before[key]), end="")
"""


@pytest.mark.slow
def test_no_module_changes_global_state():
    assert subprocess.check_output([sys.executable, "-c", CHECK], text=True).rpartition("\n")[2] == ""


def test_the_public_names_leave_logging_to_the_user():
    check = (
        "import sys; from followlab import load, run; print('kedro.framework.project' in sys.modules, end='')"
    )
    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "False"

import subprocess
import sys

from followlab.core.progress import Update
from followlab.workflow.console.terminal import Terminal


def test_a_bar_shows_the_share_of_a_training_that_is_done(monkeypatch, capsys):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    with Terminal() as terminal:
        terminal.show(Update("lstm.train", "lstm-all-seed0", 0.4, 1, ""))
    assert "40%" in capsys.readouterr().out


def test_a_download_does_not_set_off_kedros_logging():
    check = "import sys, followlab.cli.group; print('kedro.framework.project' in sys.modules, end='')"
    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "False"

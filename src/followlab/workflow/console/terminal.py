"""What a run shows while it works."""

import io
import re
import sys
import threading
import time
from typing import Any, Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TextColumn, TimeElapsedColumn

from followlab.core.progress import Update
from followlab.workflow.runs.records import NodeRecord

LOG_EVERY_S = 30  # how often progress is written out when the output is a file
FILE_WIDTH = 250


def escape_unencodable() -> None:
    """Output in a narrow encoding, as when Windows redirects it, gets an escape for a character it lacks."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def open_console() -> Console:
    """Users' text is never read as markup, and a file gets unbroken lines."""
    escape_unencodable()
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    if not console.is_terminal:
        console.width = FILE_WIDTH
    return console


def printable(text: str) -> str:
    """Control characters in users' text must not reach the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)


class Terminal:
    """A bar for all work under way, and a line for each node that ran."""

    def __init__(self) -> None:
        self.console = open_console()
        self._progress = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(20),
            TaskProgressColumn(),
            TimeElapsedColumn(),
            TextColumn("{task.fields[note]}", markup=False),
            console=self.console,
            transient=True,
            refresh_per_second=4,
            disable=not self.console.is_terminal,
        )
        self._bars: dict[tuple[str, str], TaskID] = {}
        self._ended: set[str] = set()
        self._closed = False
        self._lock = threading.Lock()
        self._logged = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: Any) -> None:
        with self._lock:
            self._closed = True
            if self.console.is_terminal:
                self._progress.stop()

    def say(self, text: str) -> None:
        self.console.print(printable(text))
        self._logged = time.monotonic()

    def show(self, update: Update) -> None:
        key = (update.step, update.label)
        title = printable(": ".join(filter(None, key)))
        with self._lock:
            if update.done >= update.total or update.step in self._ended or self._closed:
                self._remove(key)
                return
            if key not in self._bars:
                self._progress.start()  # only now, since it would hide a question asked before
                self._bars[key] = self._progress.add_task(title, note="", total=None)
            # A single task has no share to show, unless it reports a fraction of itself.
            total = update.total if update.total > 1 or update.done else None
            self._progress.update(self._bars[key], completed=update.done, total=total, note=update.note)
        if not self.console.is_terminal and time.monotonic() - self._logged > LOG_EVERY_S:
            self.say(f"  ... {title} {update.done / update.total:.0%} {update.note}".rstrip())

    def node_ended(self, name: str, record: NodeRecord, quietly: bool = False) -> None:
        with self._lock:
            self._ended.add(name)
            for key in [key for key in self._bars if key[0] == name]:
                self._remove(key)
        if record.ran and not quietly:
            self.say(f"  ran {name:<32} {record.seconds:6.1f} s  {record.reason}")

    def _remove(self, key: tuple[str, str]) -> None:
        if key in self._bars:
            self._progress.remove_task(self._bars.pop(key))

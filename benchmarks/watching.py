"""Wall-clock time, and the peak memory of a process together with its workers."""

import subprocess
import sys
import threading
import time
from contextlib import suppress

import psutil


class PeakMemory:
    def __init__(self, pid=None):
        self.process, self.peak, self.ended = psutil.Process(pid), 0, threading.Event()

    def __enter__(self):
        threading.Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.ended.set()

    def _watch(self):
        while not self.ended.wait(0.1):
            with suppress(psutil.NoSuchProcess):
                family = [self.process, *self.process.children(recursive=True)]
                self.peak = max(self.peak, sum(member.memory_info().rss for member in family))

    def take(self):
        """The peak in GB since the last call."""
        peak, self.peak = self.peak, 0
        return peak / 1e9


def timed_command(command, **options):
    """Seconds and GB."""
    started = time.perf_counter()
    process = subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    )
    with PeakMemory(process.pid) as memory:
        printed = process.communicate()[0]
    if process.returncode:
        sys.exit(printed)
    return time.perf_counter() - started, memory.take()

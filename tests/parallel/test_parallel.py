import os
import random
import signal
import subprocess
import sys
import threading
import time

import pytest

from followlab.core.errors import InputError
from followlab.core.progress import listening, progress
from followlab.parallel.tasks import parallel_map, spread_over
from followlab.parallel.turns import run_in_turns


def test_one_item_starts_no_worker():
    with spread_over(workers=2):
        assert parallel_map(lambda _: os.getpid(), [0]) == [os.getpid()]


def test_little_work_starts_no_worker():
    with spread_over(workers=2):
        assert set(parallel_map(lambda _: os.getpid(), range(4), little=True)) == {os.getpid()}


def test_a_minor_step_sends_no_lone_task_to_a_worker():
    where = {}

    def run(step):
        time.sleep(0.05)  # so that both are under way
        where[step] = parallel_map(lambda _: os.getpid(), [0])

    with spread_over(workers=2):
        run_in_turns({"train": set(), "folds": set()}, run, at_once=2, minor={"folds"})
    assert where["train"] == [os.getpid()]


def test_workers_keep_order_report_progress_and_serve_later_maps():
    def square(number):
        progress(f"squaring {number}", 1, 2, "halfway")
        return number**2, os.getpid(), parallel_map(lambda _: os.getpid(), [0, 1])

    def refuse(number):
        raise InputError(f"bad {number}")

    updates = []
    with listening(updates.append, "node"), spread_over(workers=2):
        results = parallel_map(square, range(6), "all") + parallel_map(square, range(6, 12), "all")
        with pytest.raises(InputError, match="bad 0"):
            parallel_map(refuse, [0, 1])
    assert [square for square, _, _ in results] == [number**2 for number in range(12)]
    workers = {pid for _, pid, _ in results}
    assert len(workers) <= 2 and os.getpid() not in workers
    assert all(inner == [pid, pid] for _, pid, inner in results)
    assert ("node", "squaring 0", 1, 2, "halfway") in updates
    assert ("node", "all", 6, 6, "") in updates


def test_a_multiprocessing_child_that_used_workers_ends():
    script = (
        "import multiprocessing; from followlab.parallel.tasks import parallel_map\n"
        "child = multiprocessing.get_context('spawn').Process(target=parallel_map, args=(abs, [1, 2]))\n"
        "child.start(); child.join(60); print(child.exitcode); child.kill()"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], env=os.environ | {"FOLLOWLAB_WORKERS": "2"}, capture_output=True
    )
    assert done.stdout.strip() == b"0"


def test_a_killed_worker_gives_one_message():
    with spread_over(workers=2), pytest.raises(InputError, match="worker process was killed"):
        parallel_map(lambda _: os.kill(os.getpid(), signal.SIGKILL), [0, 1])


def test_a_task_has_one_thread_and_the_caller_keeps_its_own():
    import numpy  # noqa: F401
    from threadpoolctl import threadpool_info, threadpool_limits

    def threads(_=None):
        return {pool["num_threads"] for pool in threadpool_info()}

    with threadpool_limits(2):
        before = threads()
        assert parallel_map(threads, [0]) == [{1}]
        assert threads() == before


def test_steps_overlap_only_while_they_wait_for_workers(tmp_path):
    def meet(name):
        (tmp_path / name).touch()
        deadline = time.monotonic() + 60
        while len(list(tmp_path.iterdir())) < 2 and time.monotonic() < deadline:
            time.sleep(0.01)
        return len(list(tmp_path.iterdir()))

    met, draws = {}, {}

    def run(step):
        random.seed(step)
        time.sleep(0.05)
        draws[step] = random.random()
        met[step] = parallel_map(meet, [step]) if step != "last" else sorted(met)

    with spread_over(workers=2):
        run_in_turns({"a": set(), "b": set(), "last": {"a", "b"}}, run, at_once=3)
    assert met == {"a": [2], "b": [2], "last": ["a", "b"]}
    assert draws == {step: random.Random(step).random() for step in met}


def test_no_step_starts_after_one_has_failed():
    started, before = [], set(threading.enumerate())

    def run(step):
        started.append(step)
        raise InputError(step)

    with pytest.raises(InputError):
        run_in_turns({"a": set(), "b": set(), "c": {"a"}}, run, at_once=2)
    for thread in set(threading.enumerate()) - before:
        thread.join()
    assert len(started) == 1


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
def test_an_error_ends_the_remaining_tasks_and_the_next_map_works(capfd):
    def fail_first(number):
        time.sleep(600 * number)
        raise InputError("first")

    with spread_over(workers=2):
        with pytest.raises(InputError, match="first"):
            parallel_map(fail_first, range(50))
        assert parallel_map(abs, [-1, -2]) == [1, 2]
    assert capfd.readouterr().err == ""

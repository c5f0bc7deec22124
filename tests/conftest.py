import os
import socket
import subprocess
import sys
import time
import uuid
from pathlib import Path

import pytest
from hypothesis import settings
from upath import UPath

pytest_plugins = ["tests.toy_project"]

ROOT = Path(__file__).parents[1]

# Starting workers costs more than most tests' work; the tests of workers ask for them.
os.environ.setdefault("FOLLOWLAB_WORKERS", "1")
# Small tensors gain nothing from threads, and on a busy machine their waiting is slow.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


def folder_from(variable):
    folder = os.environ.get(variable)
    if not folder or not Path(folder).is_dir():
        pytest.skip(f"needs real recordings: set {variable} to their folder")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def real_data():
    return folder_from("FOLLOWLAB_TEST_DATA")


@pytest.fixture(scope="session")
def waymo_data():
    return folder_from("FOLLOWLAB_WAYMO_DATA")


@pytest.fixture
def kedro_run(tmp_path):
    """`kedro run` as a user types it, with its outputs in `tmp_path / "out"`."""

    def run(*arguments, **parameters):
        pairs = ",".join(f"{key}={value}" for key, value in {"out": tmp_path / "out", **parameters}.items())
        command = [sys.executable, "-m", "kedro", "run", *arguments, f"--params={pairs}"]
        return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)

    return run


@pytest.fixture(scope="session")
def s3_server():
    """The storage options of a real S3 server on loopback."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "moto.server", "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while True:
                assert server.poll() is None
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield {"key": "tester", "secret": "a-secret-of-ours", "endpoint_url": f"http://127.0.0.1:{port}"}
        finally:
            server.kill()


@pytest.fixture
def bucket(s3_server):
    path = UPath(f"s3://{uuid.uuid4().hex}", **s3_server, use_listings_cache=False)
    path.fs.mkdir(path.path)
    return path

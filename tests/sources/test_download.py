import hashlib
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from followlab.core.errors import InputError
from followlab.core.progress import listening
from followlab.sources import download as module
from followlab.sources.download import DATA_SETS, DataSet, Remote, download

TABLE = b"ID,XLOC_KF\n" + b"1,2.5\n" * 50_000
SHA256 = hashlib.sha256(TABLE).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        body = b"<html>Back soon</html>" if self.path == "/page" else TABLE
        self.send_response(404 if self.path == "/gone" else 200)
        if self.path != "/unsized":
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:1000] if self.path == "/cut" else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def offer(monkeypatch):
    """Replaces every data set by one, `set`, on a loopback server. Returns the paths that get asked for."""
    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.asked = []
    Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def publish(files, sha256=SHA256, licence=""):
        address = f"http://127.0.0.1:{server.server_port}"
        remotes = {name: Remote(address + path, sha256, b"xloc_kf") for name, path in files.items()}
        monkeypatch.setattr(module, "DATA_SETS", {"set": DataSet(remotes, licence)})
        return server.asked

    yield publish
    server.shutdown()
    server.server_close()


def files_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def test_files_are_verified_and_fetched_only_once(offer, tmp_path):
    asked, shown = offer({"a/one.csv": "/1", "two.csv": "/2"}, licence="Terms"), []
    for _ in range(2):
        lines = download("set", tmp_path, lambda licence: shown.append(licence) or True)
    assert (tmp_path / "a/one.csv").read_bytes() == TABLE
    assert (asked, shown) == (["/1", "/2"], ["Terms"])
    assert all(line.endswith("SHA-256 verified") for line in lines)


def test_a_declined_licence_connects_to_nothing(offer, tmp_path):
    asked = offer({"one.csv": "/1"}, licence="Terms")
    with pytest.raises(InputError, match="not accepted"):
        download("set", tmp_path, lambda _: False)
    assert asked == files_in(tmp_path) == []


@pytest.mark.parametrize(
    ("path", "sha256", "message"),
    [
        ("/page", SHA256, "checksum is not that of the published file"),
        ("/page", None, "does not start with the data set's column names"),
        ("/cut", None, "Could not fetch"),
        ("/gone", SHA256, "404"),
    ],
)
def test_a_bad_download_leaves_nothing_and_keeps_finished_files(offer, tmp_path, path, sha256, message):
    offer({"good.csv": "/1", "bad.csv": path}, sha256)
    with pytest.raises(InputError, match=message):
        download("set", tmp_path, bool)
    assert files_in(tmp_path) == ["good.csv"]


def test_a_users_own_file_is_not_overwritten(offer, tmp_path):
    offer({"one.csv": "/1"})
    (tmp_path / "one.csv").write_text("mine")
    with pytest.raises(InputError, match="Move or delete it"):
        download("set", tmp_path, bool)
    assert (tmp_path / "one.csv").read_text() == "mine"


@pytest.mark.parametrize("path", ["/1", "/unsized"])
def test_progress_is_shown_and_a_missing_checksum_is_admitted(offer, tmp_path, path):
    offer({"one.csv": path}, sha256=None)
    updates = []
    with listening(updates.append):
        (line,) = download("set", tmp_path, bool)
    assert "NOT verified" in line and SHA256 in line
    assert updates[0].done < updates[0].total and updates[0].note == "0.1 MB"
    assert updates[-1].done == updates[-1].total


def test_single_sets_and_unknown_names(offer, tmp_path):
    offer({"one.csv": "/1", "two.csv": "/2"})
    download("set", tmp_path, bool, only=["two"])
    assert files_in(tmp_path) == ["two.csv"]
    with pytest.raises(InputError, match="Choose from one, two"):
        download("set", tmp_path, bool, only=["three"])
    with pytest.raises(InputError, match="highd cannot be downloaded"):
        download("highd", tmp_path, bool)


def test_the_checksums_are_those_of_the_published_files(waymo_data, real_data):
    for source, folder in {
        "waymo_events": waymo_data / "events",
        "ngsim_events": real_data / "ngsim_events",
    }.items():
        for name, remote in DATA_SETS[source].files.items():
            assert hashlib.sha256((folder / name).read_bytes()).hexdigest() == remote.sha256

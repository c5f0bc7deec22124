import csv
import gzip
import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import pandas as pd
import pytest

from followlab.core.errors import InputError
from followlab.core.progress import listening
from followlab.sources.download import fetch as module
from followlab.sources.download import transfer as download_transfer
from followlab.sources.download.fetch import DATA_SETS, DataSet, Remote, download
from followlab.sources.download.partial import open_part
from tests.sources import reading
from tests.sources.traffic import motorway
from tests.sources.writers import tgsim_table, write_csv

TABLE = b"ID,XLOC_KF\n" + b"".join(b"%06d,%06d\n" % (row, row * row % 999_983) for row in range(50_000))
SHA256 = hashlib.sha256(TABLE).hexdigest()
REVISED = TABLE.replace(b"7", b"8")
TAGGED = {"ETag": '"1"'}
DATED = {"Last-Modified": "Mon, 01 Jan 2001 00:00:00 GMT"}


@dataclass
class Reply:
    """How the server answers one request. It resumes if it has a `version`."""

    body: bytes = TABLE
    status: int = 200
    framing: str = "length"  # or chunked, or close
    packed: bool = False
    version: dict = field(default_factory=dict)
    headers: dict = field(default_factory=dict)
    cut: int | None = None  # bytes that are sent
    silent: bool = False
    heeds_if_range: bool = True


FIXED = {
    "/page": Reply(b"<html>Back soon</html>"),
    "/gone": Reply(status=404),
    "/unsized": Reply(framing="close"),
    "/cut": Reply(cut=1000),
}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        server, self.close_connection = self.server, True
        server.asked.append(self.path)
        server.requests.append(self.headers)
        reply = FIXED.get(self.path) or server.replies[min(len(server.asked), len(server.replies)) - 1]
        if reply.silent:
            server.closing.wait()
            return
        body = gzip.compress(reply.body, 1, mtime=0) if reply.packed else reply.body
        status, headers = reply.status, reply.version | reply.headers
        same = self.headers["If-Range"] in reply.version.values() or not reply.heeds_if_range
        if self.headers["Range"] and same:
            start, size = int(self.headers["Range"][6:-1]), len(body)
            status, span = (206, f"{start}-{size - 1}") if start < size else (416, "*")
            body, headers["Content-Range"] = body[start:], f"bytes {span}/{size}"
        if reply.packed:
            headers["Content-Encoding"] = "gzip"
        if reply.framing == "length":
            headers["Content-Length"] = len(body)
        if reply.framing == "chunked":
            headers["Transfer-Encoding"], body = "chunked", b"%x\r\n%s\r\n0\r\n\r\n" % (len(body), body)
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(body[: reply.cut])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    """On loopback. It gives its `replies` in turn, and then the last one again."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.asked, server.requests, server.pauses, server.replies = [], [], [], [Reply()]
    server.closing = Event()
    Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv(module.APP_TOKEN, raising=False)
    monkeypatch.setattr(download_transfer, "sleep", server.pauses.append)
    yield server
    server.closing.set()
    server.shutdown()
    server.server_close()


@pytest.fixture
def offer(server, monkeypatch):
    """Replaces every data set by one, `set`, on the server. Returns the paths that get asked for."""

    def publish(files, sha256=SHA256, licence="", takes_token=False):
        address = f"http://127.0.0.1:{server.server_port}"
        remotes = {
            name: Remote(address + path, sha256, b"xloc_kf", takes_token) for name, path in files.items()
        }
        monkeypatch.setattr(module, "DATA_SETS", {"set": DataSet(remotes, licence)})
        return server.asked

    return publish


@pytest.fixture
def fetch(server, offer, tmp_path):
    """Downloads one file from these replies, and returns what the folder then holds."""

    def run(*replies, sha256=None, **options):
        offer({"one.csv": "/1"}, sha256, **options).clear()
        server.replies, server.requests = replies, []
        download("set", tmp_path, bool)
        assert files_in(tmp_path) == ["one.csv"]
        return (tmp_path / "one.csv").read_bytes()

    return run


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


@pytest.mark.parametrize("sha256", [None, SHA256], ids=["no checksum", "checksum"])
@pytest.mark.parametrize(
    "version", [{}, TAGGED, DATED, {"ETag": 'W/"1"'}], ids=["none", "tag", "date", "weak"]
)
@pytest.mark.parametrize("packed", [False, True], ids=["plain", "gzip"])
@pytest.mark.parametrize("framing", ["length", "chunked", "close"])
def test_a_cut_response_is_noticed_and_resumed_where_that_is_safe(
    fetch, server, framing, packed, version, sha256
):
    kind = {"framing": framing, "packed": packed, "version": version}
    at_a_line_s_end = TABLE.index(b"\n", 140_000) + 1
    assert fetch(Reply(cut=at_a_line_s_end, **kind), Reply(**kind), sha256=sha256) == TABLE
    assert ("Range" in server.requests[1]) == (version in (TAGGED, DATED))


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("framing", ["length", "chunked", "close"])
def test_a_response_that_is_always_cut_is_never_kept(fetch, tmp_path, framing, packed):
    with pytest.raises(InputError, match="Could not fetch.*7 attempts"):
        fetch(Reply(framing=framing, packed=packed, cut=100_000))
    assert files_in(tmp_path) == []


@pytest.mark.parametrize("version", [{}, TAGGED])
def test_a_whole_response_with_no_marked_end_takes_one_more_request(fetch, server, version):
    assert fetch(Reply(framing="close", version=version)) == TABLE
    assert len(server.asked) == 2


def test_a_bad_line_is_not_given_up_on_while_the_file_grows(fetch, server):
    assert fetch(Reply(version=TAGGED, cut=70_000)) == TABLE
    assert len(server.asked) > len(download_transfer.PAUSES_S) + 1


def test_a_busy_or_silent_server_is_waited_for(fetch, server, monkeypatch):
    monkeypatch.setattr(download_transfer, "TIMEOUTS_S", (20, 1))
    busy = Reply(b"", 503)
    assert (
        fetch(busy, Reply(silent=True), busy, Reply(b"", 429, headers={"Retry-After": 90}), Reply()) == TABLE
    )
    assert server.pauses[:4] == [1, 2, 4, 90]


@pytest.mark.parametrize("heeds", [True, False])
def test_a_file_that_changes_is_never_spliced(fetch, heeds):
    revised = Reply(REVISED, version={"ETag": '"2"'}, heeds_if_range=heeds)
    assert fetch(Reply(version=TAGGED, cut=200_000), revised) == REVISED


@pytest.mark.parametrize("later", [Reply(version=TAGGED), Reply(REVISED, version={"ETag": '"2"'})])
def test_the_next_invocation_resumes(fetch, server, tmp_path, later):
    with pytest.raises(InputError, match="503"):
        fetch(Reply(version=TAGGED, cut=200_000), Reply(b"", 503))
    assert all(name.startswith(".") for name in files_in(tmp_path))
    assert fetch(later) == later.body
    assert [request["Range"] for request in server.requests] == ["bytes=200000-"]


def test_two_downloads_never_write_one_file(fetch, tmp_path):
    with open_part(tmp_path / "one.csv", ""), pytest.raises(InputError, match="Another download"):
        fetch(Reply())


@pytest.mark.skipif(os.name == "nt", reason="Windows has no umask")
@pytest.mark.parametrize("packed", [False, True])
def test_a_file_gets_the_usual_mode(fetch, tmp_path, packed):
    before = os.umask(0o027)
    try:
        fetch(Reply(packed=packed))
    finally:
        os.umask(before)
    assert (tmp_path / "one.csv").stat().st_mode & 0o777 == 0o640


def test_a_token_is_asked_for_and_goes_only_to_a_portal(fetch, server, monkeypatch):
    with pytest.raises(InputError, match="Set SOCRATA_APP_TOKEN"):
        fetch(Reply(b"", 403), takes_token=True)
    monkeypatch.setenv("SOCRATA_APP_TOKEN", "mine")
    with pytest.raises(InputError, match="Run it again"):
        fetch(Reply(b"", 403))
    assert [request["X-App-Token"] for request in server.requests] == [None]
    fetch(Reply(), takes_token=True)
    assert [request["X-App-Token"] for request in server.requests] == ["mine"]


def test_an_export_formatted_for_spreadsheets_reads_as_the_plain_table(fetch, tmp_path, tmp_path_factory):
    table = tgsim_table(motorway(vehicles=2, lanes=(1,), road_m=1200)).round(3)
    table["id"] += 1000
    shown = table.map(lambda cell: cell if isinstance(cell, str) else f"{cell:,}")
    fetch(Reply(shown.to_csv(index=False, quoting=csv.QUOTE_ALL).encode("utf-8-sig")))
    plain = write_csv(table, tmp_path_factory.mktemp("plain") / "one.csv")
    pd.testing.assert_frame_equal(reading.rows("tgsim", tmp_path), reading.rows("tgsim", plain))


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

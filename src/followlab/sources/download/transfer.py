"""One file over HTTP, retried and resumed until it is known to be whole."""

import os
import re
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from http import HTTPStatus
from pathlib import Path
from time import sleep

import requests
import urllib3

from followlab.core.checksum import file_digest
from followlab.core.progress import progress
from followlab.sources.download.partial import Part

PAUSES_S = (1, 2, 4, 8, 16, 32)  # after each attempt that gets no further than the ones before
TIMEOUTS_S = (20, 300)  # to connect; and of silence, as a portal builds an export before it sends any
_LONGEST_PAUSE_S = 300
_CHUNK_BYTES = 1 << 16
_TRY_AGAIN = (202, 408, 429, 500, 502, 503, 504)


class _Interrupted(Exception):
    def __init__(self, reason: str, pause_s: float = 0) -> None:
        super().__init__(reason)
        self.pause_s = pause_s


class Transfer:
    """Fills `part`. `sha256` is the file's checksum where one is known."""

    def __init__(self, part: Part, label: str, sha256: str | None, headers: Mapping[str, str]) -> None:
        self.part, self.label, self.sha256, self.headers = part, label, sha256, headers
        self._unconfirmed = ""  # the checksum of what last ended with no sign that it was the end

    def run(self) -> Path:
        """The whole file, still under a hidden name. Raises OSError when it gives up."""
        furthest, failures = self.part.size, 0
        while True:
            try:
                return self._attempt()
            except (_Interrupted, requests.RequestException, urllib3.exceptions.HTTPError) as error:
                if self.part.resumable and self.part.size > furthest:
                    furthest, failures = self.part.size, 0
                if failures == len(PAUSES_S):
                    raise ConnectionError(f"{error} ({failures + 1} attempts)") from error
                pause_s = max(PAUSES_S[failures], getattr(error, "pause_s", 0))
                progress(self.label, 0, 1, f"interrupted; trying again in {pause_s:g} s")
                sleep(pause_s)
                failures += 1

    def _attempt(self) -> Path:
        part, headers = self.part, {**self.headers, "Accept-Encoding": "gzip"}
        if part.resumable:
            headers |= {"Range": f"bytes={part.size}-", "If-Range": part.validator}
        with requests.get(part.url, headers=headers, stream=True, timeout=TIMEOUTS_S) as response:
            total = self._accept(response)
            if response.status_code != HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                self._receive(response, total)
        if total is not None and part.size != total:
            raise _Interrupted(f"{part.size:,} of {total:,} bytes came")
        try:
            content = part.content()
        except EOFError:
            if total is not None:
                part.discard()
            raise _Interrupted("its gzip stream is cut short or corrupt") from None
        end_is_marked = total is not None or part.encoding or (response.raw.chunked and response.ok)
        if not end_is_marked:
            self._confirm(content)
        progress(self.label, 1, 1)
        return content

    def _accept(self, response: requests.Response) -> int | None:
        """Make the part ready for this response's body. Returns the file's size, if the server gives it."""
        part, status, headers = self.part, response.status_code, response.headers
        encoding = headers.get("Content-Encoding", "").lower().replace("identity", "")
        if status in _TRY_AGAIN:
            asked = headers.get("Retry-After", "")
            pause_s = min(int(asked), _LONGEST_PAUSE_S) if asked.isdecimal() else 0
            raise _Interrupted(f"{status} {response.reason}", pause_s)
        if status == HTTPStatus.OK:
            part.begin(_validator(headers), encoding)
            return response.raw.length_remaining
        if status not in (HTTPStatus.PARTIAL_CONTENT, HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE):
            raise ConnectionError(f"{status} {response.reason}")
        # A server that ignores If-Range would send the rest of another version.
        versions = {headers.get("ETag"), headers.get("Last-Modified")} - {None}
        found = re.fullmatch(r"bytes (?:(\d+)-\d+|\*)/(\d+)", headers.get("Content-Range", ""))
        if found and part.resumable and int(found[1] or found[2]) == part.size:
            same = part.validator in versions
            if (same and encoding == part.encoding) if found[1] else (same or not versions):
                return int(found[2])
        part.discard()
        raise _Interrupted("the server sent a range that does not continue the file")

    def _receive(self, response: requests.Response, total: int | None) -> None:
        with self.part.sent.open("ab") as file:
            for chunk in response.raw.stream(_CHUNK_BYTES, decode_content=False):
                file.write(chunk)
                done, whole = (min(file.tell(), total - 1), total) if total else (0, 1)
                progress(self.label, done, whole, f"{file.tell() / 1e6:.1f} MB")

    def _confirm(self, content: Path) -> None:
        """A body that ends when the connection closes looks the same cut as whole.

        Without a checksum, it must end with a whole line and come the same twice. A server that resumes
        settles it sooner, by giving the size.
        """
        before, self._unconfirmed = self._unconfirmed, file_digest(content)
        twice = self._unconfirmed == before and _ends_a_line(content)
        if not (self._unconfirmed == self.sha256 if self.sha256 else twice):
            raise _Interrupted("the connection closed before the file was known to be whole")


def _validator(headers: Mapping[str, str]) -> str:
    """What names this version byte for byte, by the rules for If-Range in RFC 9110; empty if nothing does."""
    if tag := headers.get("ETag"):
        return "" if tag.startswith("W/") else tag
    changed, sent = (parsedate_tz(headers.get(name, "")) for name in ("Last-Modified", "Date"))
    return headers["Last-Modified"] if changed and sent and mktime_tz(sent) > mktime_tz(changed) else ""


def _ends_a_line(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - 1, 0))
        return file.read() == b"\n"

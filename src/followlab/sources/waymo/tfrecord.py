"""The TFRecord container: length-prefixed records, each with two CRC-32C checksums."""

import gzip
import struct
import zlib
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

import google_crc32c

from followlab.core.errors import InputError

MAX_RECORD_BYTES = 256 << 20  # a Perception frame with all its images takes about 5 MB
_HEADER = struct.Struct("<QI")
_AGAIN = "Download the file again."


class Record(NamedTuple):
    payload: bytes
    place: str  # the file, record and byte, for messages


def masked_checksum(data: bytes) -> int:
    checksum = google_crc32c.value(data)
    return ((checksum >> 15 | checksum << 17) + 0xA282EAD8) & 0xFFFFFFFF


def read_records(path: Path) -> Iterator[Record]:
    """Each record in turn, verified. Only one is in memory at a time."""
    with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
        for number in count(1):
            place = f"{path}, record {number} at byte {file.tell():,}"
            try:
                header = file.read(_HEADER.size)
                if not header and number > 1:
                    return
                length = _length(header, place, is_first=number == 1)
                payload, checksum = file.read(length), file.read(4)
            except (EOFError, gzip.BadGzipFile, zlib.error) as error:
                raise InputError(f"{place}: the gzip data is cut or corrupt. {_AGAIN}") from error
            if len(checksum) < 4:
                raise InputError(
                    f"{place}: the file is cut after {len(payload):,} of {length:,} bytes. {_AGAIN}"
                )
            if int.from_bytes(checksum, "little") != masked_checksum(payload):
                raise InputError(f"{place}: the checksum does not match, so the data is corrupt. {_AGAIN}")
            yield Record(payload, place)


def _length(header: bytes, place: str, is_first: bool) -> int:
    if len(header) < _HEADER.size:
        raise InputError(f"{place}: the file is cut inside a record's header. {_AGAIN}")
    length, checksum = _HEADER.unpack(header)
    if checksum != masked_checksum(header[:8]):
        cause = "this is no TFRecord file, or it is corrupt" if is_first else "the file is corrupt"
        raise InputError(f"{place}: the header's checksum does not match, so {cause}. {_AGAIN}")
    if length > MAX_RECORD_BYTES:
        raise InputError(
            f"{place}: the record claims {length:,} bytes, and the limit is {MAX_RECORD_BYTES:,}."
        )
    return length

import gzip
import struct

import pytest

from followlab.core.errors import InputError
from followlab.sources.waymo.tfrecord import masked_checksum, read_records
from tests.sources.waymo_writers import write_records

PAYLOADS = [b"first", b"", b"the third"]
BOUNDARIES = (21, 37)


@pytest.fixture
def path(tmp_path):
    return write_records(tmp_path / "shard.tfrecord", PAYLOADS)


def test_the_checksum_of_the_standard_vector():
    assert masked_checksum(b"123456789") == 0xC78AB0E5


def test_records_come_back_plain_or_gzipped(path):
    zipped = path.with_suffix(".gz")
    zipped.write_bytes(gzip.compress(path.read_bytes()))
    for file in (path, zipped):
        assert [record.payload for record in read_records(file)] == PAYLOADS
    zipped.write_bytes(zipped.read_bytes()[:-12])
    with pytest.raises(InputError, match="gzip data is cut"):
        list(read_records(zipped))


def test_every_cut_inside_a_record_is_found(path):
    whole = path.read_bytes()
    for size in set(range(len(whole))) - set(BOUNDARIES):
        path.write_bytes(whole[:size])
        record = 1 + sum(size > boundary for boundary in BOUNDARIES)
        with pytest.raises(InputError, match=f"shard.tfrecord, record {record} at byte .* is cut"):
            list(read_records(path))


def test_a_change_in_any_byte_is_found(path):
    whole = path.read_bytes()
    for at in range(len(whole)):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :])
        with pytest.raises(InputError, match="checksum does not match"):
            list(read_records(path))


def test_a_huge_record_is_refused_before_it_is_read(path):
    length = struct.pack("<Q", 1 << 40)
    path.write_bytes(length + struct.pack("<I", masked_checksum(length)))
    with pytest.raises(InputError, match="the limit is 268,435,456"):
        list(read_records(path))

"""Decode millions of small protobuf messages of plain numbers straight into an array."""

from typing import Any

import numpy as np
from google.protobuf.message import DecodeError
from numba import njit

_VARINT, _DOUBLE, _NESTED, _FLOAT = 0, 1, 2, 5


def decode_repeated(parents: list[bytes], field: int, last_field: int) -> tuple[np.ndarray, np.ndarray]:
    """The messages that serialised `parents` hold in a repeated `field`, and how many each parent holds.

    Row n of the array is the messages' field n, read as double, float or integer; 0 where it is absent.
    """
    data = np.frombuffer(b"".join(parents), np.uint8)
    ends = np.cumsum([len(parent) for parent in parents], dtype=np.int64)
    try:
        return _decode(data, ends, field, last_field)
    except ValueError as error:
        raise DecodeError(str(error)) from None


@njit(cache=True)
def _decode(data: np.ndarray, ends: np.ndarray, field: int, last_field: int) -> tuple[np.ndarray, np.ndarray]:
    counts, at = np.zeros(len(ends), np.int64), 0
    for parent, end in enumerate(ends):
        while at < end:
            number, wire, _, at = _next_field(data, at, end)
            counts[parent] += number == field and wire == _NESTED

    table, at = np.zeros((last_field + 1, counts.sum())), 0
    for column in range(table.shape[1]):
        number = wire = length = -1
        while number != field or wire != _NESTED:
            number, wire, length, at = _next_field(data, at, len(data))
        inner = at - length
        while inner < at:
            number, wire, bits, inner = _next_field(data, inner, at)
            if number > last_field or wire == _NESTED:
                continue
            if wire == _DOUBLE:
                table[number, column] = np.int64(bits).view(np.float64)
            elif wire == _FLOAT:
                table[number, column] = np.uint32(bits).view(np.float32)
            else:
                table[number, column] = bits
    return table, counts


@njit(cache=True, inline="always")
def _next_field(data: np.ndarray, at: int, end: int) -> tuple[int, int, int, int]:
    """A field's number, wire type and bits (for a nested one, its length), and where the next one starts."""
    key, at = _varint(data, at, end)
    wire, bits, size = key & 7, 0, 0
    if wire in (_VARINT, _NESTED):
        bits, at = _varint(data, at, end)
        size = bits if wire == _NESTED else 0
    elif wire == _DOUBLE and at + 8 <= end:
        bits, size = _four_bytes(data, at) | _four_bytes(data, at + 4) << 32, 8
    elif wire == _FLOAT and at + 4 <= end:
        bits, size = _four_bytes(data, at), 4
    else:
        size = -1
    if key < 8 or not 0 <= size <= end - at:
        raise ValueError("a field is malformed or runs past its message")
    return key >> 3, wire, bits, at + size


@njit(cache=True, inline="always")
def _four_bytes(data: np.ndarray, at: int) -> int:
    bits: Any = 0
    for byte in range(4):  # an unsigned index spares the test for a negative one
        bits |= np.int64(data[np.uint64(at + byte)]) << 8 * byte
    return bits


@njit(cache=True, inline="always")
def _varint(data: np.ndarray, at: int, end: int) -> tuple[int, int]:
    value, shift, more = 0, 0, True
    while more:
        if at >= end or shift > 63:
            raise ValueError("a number runs past its message")
        byte: Any = np.int64(data[np.uint64(at)])
        value |= (byte & 0x7F) << shift
        at, shift, more = at + 1, shift + 7, byte >= 0x80
    return value, at

"""Our own minimal schema for Waymo's records: only the fields that are read. Protobuf skips the rest."""

from collections.abc import Callable, Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import TypeVar

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.message import DecodeError

from followlab.core.errors import InputError
from followlab.sources.waymo.tfrecord import read_records

Parsed = TypeVar("Parsed")
Schema = dict[str, dict[int, str]]  # message -> field number -> "[repeated] type name"

# Tracks and lanes stay bytes, because their states and points are decoded in bulk.
SCHEMA: Schema = {
    "Scenario": {
        1: "repeated double timestamps",
        2: "repeated bytes tracks",
        5: "bytes id",
        6: "int32 av_index",
        8: "repeated MapFeature map",
    },
    "Track": {1: "int32 id", 2: "int32 type"},
    "MapFeature": {3: "bytes lane"},
    "Lane": {2: "int32 type"},
    "Example": {1: "Features features"},
    "Features": {1: "repeated Entry entries"},
    "Entry": {1: "bytes key", 2: "Feature value"},
    "Feature": {1: "Texts texts", 2: "Floats floats", 3: "Integers integers"},
    "Texts": {1: "repeated bytes items"},
    "Floats": {1: "repeated float items"},
    "Integers": {1: "repeated int64 items"},
    "Frame": {
        1: "Context context",
        2: "int64 micros",
        3: "Pose pose",
        6: "repeated Label labels",
        10: "repeated MapFeature map",
        11: "Point map_offset",
    },
    "Context": {1: "bytes name"},
    "Pose": {1: "repeated double matrix"},
    "Point": {1: "double x", 2: "double y", 3: "double z"},
    "Label": {1: "Box box", 3: "int32 type", 4: "bytes id"},
    "Box": {
        1: "double x",
        2: "double y",
        3: "double z",
        4: "double width",
        5: "double length",
        7: "double heading",
    },
    # The container does not name its message. A Frame has a number in field 2; an Example has no field 5.
    "Signature": {2: "int64 frame", 5: "bytes scenario"},
}
_SOURCE_OF = {"Scenario": "waymo_motion", "Example": "waymo_motion", "Frame": "waymo_perception"}


def build_messages(schema: Schema) -> SimpleNamespace:
    """The proto2 message classes of a schema, by name."""
    field_type = descriptor_pb2.FieldDescriptorProto
    file = descriptor_pb2.FileDescriptorProto(name="schema.proto")
    for message, fields in schema.items():
        described = file.message_type.add(name=message)
        for number, declaration in fields.items():
            *repeated, kind, name = declaration.split()
            label = field_type.LABEL_REPEATED if repeated else field_type.LABEL_OPTIONAL
            typed = {"type_name": kind} if kind in schema else {"type": f"TYPE_{kind.upper()}"}
            described.field.add(name=name, number=number, label=label, **typed)
    descriptors = (
        descriptor_pool.DescriptorPool().AddSerializedFile(file.SerializeToString()).message_types_by_name
    )
    return SimpleNamespace(**{name: message_factory.GetMessageClass(descriptors[name]) for name in schema})


messages = build_messages(SCHEMA)


def parse_records(path: Path, parsers: dict[str, Callable[[bytes], Parsed]]) -> Iterator[Parsed]:
    """Give each record to the parser for the file's kind of message. Complaints get the record's place."""
    kind = ""
    for payload, place in read_records(path):
        try:
            kind = kind or _kind(payload)
            if kind not in parsers:
                raise InputError(f"it is a Waymo {kind}. Read this file with --env={_SOURCE_OF[kind]}.")
            yield parsers[kind](payload)
        except (DecodeError, UnicodeDecodeError) as error:
            raise InputError(f"{place}: it is no valid Waymo {kind or 'record'} ({error}).") from None
        except InputError as error:
            raise InputError(f"{place}: {error}") from None


def _kind(payload: bytes) -> str:
    signature = messages.Signature.FromString(payload)
    if signature.HasField("frame"):
        return "Frame"
    return "Scenario" if signature.HasField("scenario") else "Example"

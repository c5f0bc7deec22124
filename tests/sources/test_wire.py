import numpy as np
import pytest
from google.protobuf.message import DecodeError
from hypothesis import given
from hypothesis import strategies as st

from followlab.sources.waymo.messages import build_messages, messages
from followlab.sources.waymo.tfrecord import read_records
from followlab.sources.waymo.wire import decode_repeated
from tests.sources.waymo_writers import full

toy = build_messages(
    {
        "Parent": {1: "int32 id", 3: "repeated Child children", 20: "bytes note"},
        "Child": {
            1: "double wide",
            2: "float narrow",
            3: "int64 whole",
            4: "bytes text",
            300: "double later",
        },
    }
)
CHILD = st.fixed_dictionaries(
    {},
    optional={
        "wide": st.floats(),
        "narrow": st.floats(width=32),
        "whole": st.integers(-(2**53), 2**53),
        "text": st.binary(max_size=200),
        "later": st.floats(),
    },
)


@given(st.lists(st.lists(CHILD, max_size=4), max_size=4))
def test_it_agrees_with_the_protobuf_library(families):
    parents = [toy.Parent(id=-1, children=children, note=b"\x1a\x02") for children in families]
    table, counts = decode_repeated([parent.SerializeToString() for parent in parents], 3, 4)
    expected = [
        (0, child.wide, child.narrow, child.whole, 0) for parent in parents for child in parent.children
    ]
    assert counts.tolist() == [len(children) for children in families]
    np.testing.assert_array_equal(table.T, np.reshape(expected, (-1, 5)))


def test_it_refuses_the_same_cut_messages_as_the_library():
    whole = toy.Parent(id=-1, children=[{"wide": 1, "narrow": 2, "whole": -3}] * 2).SerializeToString()
    child = whole[13:38]
    cut_children = [bytes([0x1A, size]) + child[:size] for size in range(len(child))]
    overlong = b"\x1a" + b"\xff" * 9 + b"\x01"
    for data in (
        [whole[:size] for size in range(len(whole))] + cut_children + [overlong, b"\x00\x00", b"\x0f"]
    ):
        try:
            children = len(toy.Parent.FromString(data).children)
        except DecodeError:
            with pytest.raises(DecodeError):
                decode_repeated([data, whole], 3, 3)
        else:
            assert decode_repeated([data, whole], 3, 3)[1].tolist() == [children, 2]


def test_it_agrees_with_the_library_on_a_real_scene(waymo_data):
    (record,) = read_records(waymo_data / "samples/womd_scenario_input.tfrecord")
    table, _ = decode_repeated(list(messages.Scenario.FromString(record.payload).tracks), 3, 11)
    states = [state for track in full.Scenario.FromString(record.payload).tracks for state in track.states]
    for field in full.State.DESCRIPTOR.fields:
        assert table[field.number].tolist() == [getattr(state, field.name) for state in states]

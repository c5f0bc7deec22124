"""Waymo's formats, read without TensorFlow."""

LEADER_CAVEAT = (
    "Waymo does not record whether its car was driving itself, so 'behind an AV' means behind that car."
)

"""The clock that all tracks, events and rollouts share."""

RATE = 10  # Hz
DT = 1 / RATE  # s

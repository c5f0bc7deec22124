"""The clock and the limits that all tracks, events and rollouts share."""

RATE = 10  # Hz
DT = 1 / RATE  # s
FOOT = 0.3048  # m
MIN_ACCELERATION = -8.0  # m/s²
MAX_ACCELERATION = 4.0

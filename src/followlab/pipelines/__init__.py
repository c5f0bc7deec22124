"""Kedro wiring and thin nodes."""

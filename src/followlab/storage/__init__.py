"""Kedro datasets, the refresh of stale nodes, and run records."""

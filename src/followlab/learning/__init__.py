"""The algorithms that turn events into drivers."""

"""Atomic, versioned storage, on a local disk or behind an fsspec URL."""

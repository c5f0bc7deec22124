"""How followlab's outputs are told from other files, whatever `out` and `name` they were written under."""

import re
from pathlib import Path

ABOUT = "about.json"  # beside the data: the format version, and what the data's own format cannot hold
VERSION = re.compile(r"\d{4}-\d\d-\d\dT\d\d\.\d\d\.\d\d\.\d{3}Z")
LAYER = re.compile(r"0[2-8]_(\w+)")
PARTITIONS = "partitions"
RUNS, LOCK, HASHES = "runs", "lock", "hashes.json"

_CONTENT_NAME = re.compile(r"[0-9a-f]{64}\.(json|parquet)")


def is_version(path: Path) -> bool:
    """Whether this is the folder of a complete version of a dataset."""
    return bool(VERSION.fullmatch(path.name)) and (path / ABOUT).exists()


def is_partition(path: Path) -> bool:
    """Whether this is a piece of a partitioned table, or the cache entry of some."""
    return path.parent.name == PARTITIONS and bool(_CONTENT_NAME.fullmatch(path.name))


def is_output(path: Path) -> bool:
    """Whether this is a version, a partition, or a name's folder in a layer or among the records."""
    if is_version(path) or is_partition(path):
        return True
    if path.parent.name != RUNS and not LAYER.fullmatch(path.parent.name):
        return False
    records = path.parent.parent / RUNS / path.name
    return (records / LOCK).exists() or (records / HASHES).exists()

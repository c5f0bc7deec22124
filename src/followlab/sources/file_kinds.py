"""What a file's name says about it."""

import re
from pathlib import PurePosixPath

COMPRESSION = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}  # of text tables; any other format takes gzip
TEXT_TABLES = {".csv", ".tsv", ".txt"}
PARQUET = {".parquet", ".pq"}


def _suffixes(names: str) -> set[str]:
    return {f".{name}" for name in names.split()}


ARCHIVES = _suffixes("zip tar tgz tbz tbz2 txz 7z rar")
PACKED = ARCHIVES | _suffixes("gz bz2 zst xz lzma lz lz4 z br snappy")
OTHER_TABLES = PARQUET | _suffixes(
    "xlsx xlsm xlsb xls ods numbers feather arrow orc avro jsonl ndjson mat h5 hdf5 nc npy npz pkl pickle "
    "sqlite duckdb rds rdata dta sav mf4"
)
_PLAIN = {
    "a document": _suffixes("md rst pdf doc docx odt rtf ppt pptx html htm tex bib cff"),
    "a picture or film": _suffixes("png jpg jpeg gif bmp tif tiff svg eps webp fig mp4 avi mov mkv"),
    "a map": _suffixes("shp shx dbf prj sbn sbx tfw dwg dxf dgn osm xodr"),
    "code or settings": _suffixes("py pyc ipynb m r jl sh bat js css yml yaml toml ini cfg sumocfg"),
    "a checksum": _suffixes("md5 sha1 sha256 sha512 crc sig"),
    "an unfinished download": _suffixes("part partial crdownload download gstmp aria2 tmp"),
}
_NOTE = re.compile(
    r"readme|licen[cs]e|copyright|schema|dictionary|codebook|notes|changelog|citation|checksum|md5|sha\d"
)


def suffix_of(name: str) -> str:
    return PurePosixPath(name.lower()).suffix


def uncompressed(name: str) -> str:
    """The name less the suffix of a compression that its format's reader undoes."""
    suffix = suffix_of(name)
    inner = name[: len(name) - len(suffix)]
    return inner if suffix == ".gz" or (suffix in COMPRESSION and suffix_of(inner) in TEXT_TABLES) else name


def plain_kind(name: str) -> str | None:
    """What the file is, if its suffix rules out recordings."""
    suffix = suffix_of(uncompressed(name))
    return next((kind for kind, suffixes in _PLAIN.items() if suffix in suffixes), None)


def named_like_a_note(name: str) -> bool:
    """Whether it may be the README or column list that comes with data. `run2_with_notes` fits too."""
    return bool(_NOTE.search(PurePosixPath(name.lower()).name))


def surely_a_note(name: str) -> bool:
    """For a file that cannot be looked into, whose name must therefore leave no doubt."""
    stem = PurePosixPath(name.lower()).stem
    return stem == "notes" or (named_like_a_note(name) and not re.search(r"notes|\d", stem))

"""What a file's name says about it."""

import re
from pathlib import PurePosixPath

COMPRESSION = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}  # of text tables; any other format takes gzip
TEXT_TABLES = {".csv", ".tsv", ".txt"}
PARQUET = {".parquet", ".pq"}


def _suffixes(names: str) -> set[str]:
    return {f".{name}" for name in names.split()}


_COMPRESSED = _suffixes("gz gzip bz2 zst zstd xz lzma lz lz4 z br snappy")
_TAR = _suffixes("tar tgz tbz tbz2 txz")
PACKED = _COMPRESSED | _TAR | _suffixes("zip 7z rar")
OTHER_TABLES = PARQUET | _suffixes(
    "xlsx xlsm xlsb xls ods numbers feather arrow orc avro jsonl ndjson mat h5 hdf5 nc npy npz pkl pickle "
    "sqlite duckdb rds rdata dta sav mf4 parq"
)
UNFINISHED = "an unfinished download"
_PLAIN = {
    "a document": _suffixes("md rst pdf doc docx odt rtf ppt pptx html htm tex bib cff url"),
    "a picture or film": _suffixes(
        "png jpg jpeg gif bmp tif tiff svg eps webp fig mp4 avi mov mkv webm wmv mpg"
    ),
    "a map": _suffixes("shp shx dbf prj sbn sbx tfw dwg dxf dgn osm xodr kml kmz geojson gpkg"),
    "code or settings": _suffixes(
        "py pyc ipynb m r jl sh bat js css yml yaml toml ini cfg sumocfg netccfg polycfg"
    ),
    "a checksum": _suffixes("md5 sha1 sha256 sha512 crc sig"),
    UNFINISHED: _suffixes("part partial crdownload download gstmp aria2 tmp"),
}
_NOTE = re.compile(
    r"read.?me|licen[cs]e|copyright|copying|schema|dictionary|codebook|notes|changelog|checksum|md5|sha\d+"
    r"|manifest|metadata|requirements|(?<![a-z])(citation|terms)"
)


def suffix_of(name: str) -> str:
    return PurePosixPath(name.lower()).suffix


def uncompressed(name: str) -> str:
    """The name less the suffix of a compression that its format's reader undoes."""
    suffix = suffix_of(name)
    inner = name[: len(name) - len(suffix)]
    return inner if suffix == ".gz" or (suffix in COMPRESSION and suffix_of(inner) in TEXT_TABLES) else name


def is_archive(name: str) -> bool:
    """Whether it is an archive whose files can be listed."""
    return suffix_of(name) in {".zip", *_TAR} or name.lower().endswith((".tar.gz", ".tar.bz2", ".tar.xz"))


def plain_kind(name: str) -> str | None:
    """What the file is, if its suffix rules out recordings."""
    suffix = suffix_of(name)
    if suffix in _COMPRESSED:
        suffix = suffix_of(name[: -len(suffix)])
    return next((kind for kind, suffixes in _PLAIN.items() if suffix in suffixes), None)


def named_like_a_note(name: str) -> bool:
    """Whether it may be the README or column list that comes with data. `run2_with_notes` fits too."""
    return bool(_NOTE.search(PurePosixPath(name.lower()).name))


def surely_a_note(name: str) -> bool:
    """Whether the name leaves no doubt."""
    stem = PurePosixPath(name.lower()).stem
    numbered = re.search(r"\d", _NOTE.sub("", stem))
    return stem == "notes" or (named_like_a_note(name) and "notes" not in stem and not numbered)

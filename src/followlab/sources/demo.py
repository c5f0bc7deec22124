"""The simulated traffic that ships with the project. The true styles beside it are never read here."""

from collections.abc import Iterator

import pandas as pd
import pyarrow as pa

from followlab.core.errors import InputError
from followlab.core.formats import check_format
from followlab.core.units import DT
from followlab.sources.reader import InputFile, Reader
from followlab.sources.settings import SourceSettings
from followlab.tracks.schema import Recording

FORMAT_VERSION = 1
HOW_TO_GET = "Write it with `python -m followlab.sources.demo_simulation data/01_raw/demo`."


def read(file: InputFile, source: SourceSettings) -> Iterator[Recording]:
    try:
        rows = pd.read_parquet(file.path)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{file.path} is cut or is no Parquet file. {HOW_TO_GET}") from error
    if "demo_format" not in rows.attrs:
        raise InputError(f"{file.path} is not demo data. Name its source with --env, such as --env=table.")
    check_format(rows.attrs["demo_format"], FORMAT_VERSION, str(file.path))
    rows = rows.astype(dict.fromkeys(rows.select_dtypes("float32"), float))
    yield Recording(file.name, rows.assign(scene=file.name, time=rows.pop("frame") * DT))


READER = Reader(patterns=("*.parquet",), read=read, how_to_get=HOW_TO_GET, extras=("true_styles.csv",))

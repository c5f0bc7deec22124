"""What a source is: its format, and how results from it are labelled and credited."""

import re
from typing import Any

from pydantic import Field, model_validator

from followlab.core.settings import Settings
from followlab.sources.registry import READERS
from followlab.sources.tabular.settings import TableSettings


class SourceSettings(Settings):
    """The `source` block."""

    format: str = "demo"
    reader: str = Field("", description="Import path `package.module:name` of a Reader; else by `format`")
    title: str = Field("", description="Name in tables and figures; the format if empty")
    simulated: bool = False
    credit: str = ""
    licence: str = ""
    table: TableSettings | None = None

    @model_validator(mode="before")
    @classmethod
    def _look_up_reader(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        reader = str(values.get("reader") or "")
        if reader and not re.fullmatch(r"[\w.]+:[\w.]+", reader):
            raise ValueError(f"the reader {reader!r} must have the form package.module:name")
        module = reader.partition(":")[0].rpartition(".")[2]
        name = str(values.get("format", module or cls.model_fields["format"].default))
        # A built-in reader beside a format was filled in here before, perhaps for another format.
        if name in READERS and (not reader or reader.startswith("followlab.sources.")):
            reader = READERS[name]
        if not reader:
            raise ValueError(f"unknown format {name!r}; choose from {', '.join(READERS)}, or set `reader`")
        return {"format": name, **values, "reader": reader}

    @property
    def reading(self) -> "SourceSettings":
        """What decides the tracks: all but the name and the credit."""
        return self.model_copy(update={"title": "", "simulated": False, "credit": "", "licence": ""})

    @property
    def label(self) -> str:
        """The name that every result carries, such as "demo (simulated)"."""
        return (self.title or self.format) + (" (simulated)" if self.simulated else "")

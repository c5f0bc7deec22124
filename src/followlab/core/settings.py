"""The base of every parameter block."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

# Far above any real use, so that a slip of a few zeros is refused before it takes all the memory.
Width = Annotated[int, Field(ge=1, le=2048)]
Batch = Annotated[int, Field(ge=1, le=100_000)]
Repeats = Annotated[int, Field(ge=1, le=1_000_000)]
Few = Annotated[int, Field(ge=1, le=1000)]


class Settings(BaseModel):
    """Immutable parameters that refuse unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

"""The base of every parameter block."""

from pydantic import BaseModel, ConfigDict


class Settings(BaseModel):
    """Immutable parameters that refuse unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

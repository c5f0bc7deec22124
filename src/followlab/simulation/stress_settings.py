"""The `stress` parameter block."""

from typing import Annotated

from pydantic import Field

from followlab.core.settings import Settings

Speed = Annotated[float, Field(ge=2, le=50)]


class StressSettings(Settings):
    cars: int = Field(100, ge=1, le=1000, description="Followers in the platoon")
    speed: Speed | None = Field(None, description="Of the platoon, m/s; by default the events' median")
    slowdown: float = Field(0.2, gt=0, le=1, description="Share of its speed that the first car gives up")
    duration_s: float = Field(300.0, ge=240, le=3600, description="Of the platoon's run")
    fast_speed: Speed = Field(30.0, description="Every case also runs at this speed, whatever the data")
    styles: bool = Field(True, description="Test each style's drivers as well as those of group `all`")

"""The `report` block."""

from pydantic import Field

from followlab.core.settings import Settings


class ReportSettings(Settings):
    explorer_events: int = Field(
        200, ge=1, le=1000, description="At most this many test events can be browsed"
    )
    few_drivers: int = Field(50, ge=0, description="With fewer test drivers, the findings carry a warning")

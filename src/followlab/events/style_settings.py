"""Parameters of the driving-style analysis."""

from pydantic import Field

from followlab.core.settings import Settings


class StyleSettings(Settings):
    """How events are clustered into styles."""

    min_events: int = Field(40, ge=10, description="With fewer training events there is only group `all`")
    min_drivers: int = Field(10, ge=2, description="The same for the drivers of those events")
    variance: float = Field(0.9, gt=0, lt=1, description="Share of the variance that PCA keeps")
    max_clusters: int = Field(8, ge=2, le=50, description="The finest cut of the Ward tree that is tried")
    min_share: float = Field(0.05, gt=0, lt=0.5, description="A cluster with less of the events is set aside")
    resamples: int = Field(50, ge=1, le=10_000, description="Refits behind the stability figure")

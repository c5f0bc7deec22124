"""The `leaders` parameter block: how following an AV is compared with following a human."""

from pydantic import Field

from followlab.core.settings import Repeats, Settings


class LeaderSettings(Settings):
    speed_bin: float = Field(2.0, ge=0.5, le=50, description="Width of a band of matched speeds, m/s")
    fewest_drivers: int = Field(5, ge=2, description="Behind each kind of leader, for a band to count")
    refits: int = Field(4, ge=2, le=1000, description="Rewards learned per kind, each on resampled drivers")
    rounds: Repeats = Field(20, description="Of IQ-Learn, for each refit")

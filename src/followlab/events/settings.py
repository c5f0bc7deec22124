"""Parameters of event extraction: a paper's rule set, and changes to single rules."""

from dataclasses import dataclass, replace
from math import inf
from typing import Literal

from pydantic import Field

from followlab.core.settings import Settings


@dataclass(frozen=True)
class Rules:
    """What a stretch of following must meet to be an event. The defaults exclude nothing."""

    min_gap_m: float = -inf
    max_gap_m: float = inf
    min_speed_kmh: float = 0.0
    speed_floor_for: str = "both"
    max_turn_deg: float = inf
    allow_lane_changes: bool = True
    min_duration_s: float = 0.0
    max_duration_s: float = inf


_LIU = Rules(min_gap_m=0, max_gap_m=100, min_speed_kmh=10, allow_lane_changes=False, min_duration_s=15)
RULE_SETS = {
    "liu": _LIU,
    "wen": replace(_LIU, max_gap_m=85, speed_floor_for="follower", max_turn_deg=15),
    "none": Rules(),
}


class ExtractionSettings(Settings):
    """The `extraction` block. A rule left at null keeps the value that it has in the rule set."""

    rules: Literal["auto", "liu", "wen", "none"] = Field(
        "auto", description="auto is liu for tracks and none for ready-made pairs"
    )
    min_gap_m: float | None = None
    max_gap_m: float | None = Field(None, gt=0)
    min_speed_kmh: float | None = Field(None, ge=0)
    speed_floor_for: Literal["follower", "both"] | None = None
    max_turn_deg: float | None = Field(None, gt=0, description="Change of heading within any 15 s")
    allow_lane_changes: bool | None = None
    min_duration_s: float | None = Field(None, ge=0)
    max_duration_s: float | None = Field(None, ge=1, description="Longer events are cut into equal pieces")
    roads: str | list[str] | None = Field(None, description="Road types to keep; null keeps all")

    def in_force(self, ready_made: bool) -> Rules:
        """The rule set with this block's changes applied."""
        name = ("none" if ready_made else "liu") if self.rules == "auto" else self.rules
        return replace(RULE_SETS[name], **self.model_dump(exclude={"rules", "roads"}, exclude_none=True))

"""Parameters of track preparation and leader finding."""

from pydantic import Field

from followlab.core.settings import Settings


class TrackSettings(Settings):
    """The `tracks` block."""

    smoothing_s: float = Field(0.5, ge=0, le=5, description="Sigma of the local quadratic fit; 0 for none")
    max_hole_s: float = Field(0.5, ge=0, le=5, description="A longer hole splits a track")
    leader_range_m: float = Field(150.0, gt=0, le=1000, description="Greatest gap at which a leader is found")
    lane_width_m: float = Field(3.5, gt=0, le=10, description="A leader is within half of this to the side")
    use_lanes: bool = Field(True, description="Use the source's lane ids; if false, geometry alone")
    use_leaders: bool = Field(True, description="Use the source's own leaders and gaps; if false, find them")
    check_units: bool = Field(True, description="Refuse sizes and speeds that no road vehicle has")

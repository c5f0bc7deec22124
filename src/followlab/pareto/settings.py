"""The parameters of the Pareto analysis."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, field_validator, model_validator

from followlab.core.settings import Batch, Few, Repeats, Settings, Width

Share = Annotated[float, Field(gt=0, lt=1)]
Name = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$")]


class Zone(Settings):
    """A sector round the ego's centre, in degrees anticlockwise from its heading, limits included."""

    range_m: PositiveFloat
    from_deg: float
    to_deg: float

    @model_validator(mode="after")
    def _opens_anticlockwise(self) -> Self:
        if not 0 < self.to_deg - self.from_deg <= 360:
            raise ValueError("to_deg must exceed from_deg, by 360 at most")
        return self


class SpacingSettings(Settings):
    """The network that learns which spacings are usual."""

    hidden: tuple[Width, ...] = (128, 64)
    residual_hidden: tuple[Width, ...] = (64, 32)
    steps: Repeats = 2000  # at most: training stops when validation tracks no longer gain
    batch: Batch = 512
    learning_rate: PositiveFloat = 3e-3
    held_out: Share = 0.2


class HeadwaySettings(Settings):
    """When a leader counts (the Ultra-AV criteria)."""

    min_speed: PositiveFloat = 0.1
    max_distance_m: PositiveFloat = 120.0
    max_acceleration: PositiveFloat = 5.0
    max_speed_mismatch: PositiveFloat = 2.0  # m/s, between the spacing's change and the relative speed


class FollowerSettings(Settings):
    """The affine spacing band (eq. 1), the reaction delay (eq. 5) and the gain (eq. 6)."""

    standstill_m: float = Field(4.0, ge=0)
    headway_s: PositiveFloat = 2.0
    tolerance_m: PositiveFloat = 5.0
    delay_window_s: float = Field(5.0, ge=1)
    min_delay_s: float = Field(0.3, ge=0)
    max_delay_s: PositiveFloat = 4.0
    min_correlation: Share = 0.5
    gain_window_s: float = Field(2.0, ge=0.1)  # 0.1 is one sample, the paper's form
    min_acceleration: PositiveFloat = 0.1

    @model_validator(mode="after")
    def _delays_in_order(self) -> Self:
        if self.min_delay_s >= self.max_delay_s:
            raise ValueError("min_delay_s must be below max_delay_s")
        return self


class Metric(Settings):
    """One number per ego timestep."""

    function: str | None = Field(None, pattern=r"^[\w.]+:\w+$")  # package.module:name; none if built in
    better: Literal["lower", "higher"] = "lower"
    limit: float | None = None  # a timestep with a larger value is dropped
    flag: float | None = None  # values on the worse side of this are counted, and it is drawn
    unit: str = ""


ZONES = {
    "wide_forward": {"range_m": 60, "from_deg": -60, "to_deg": 60},
    "main_forward": {"range_m": 150, "from_deg": -22.5, "to_deg": 22.5},
    "narrow_forward": {"range_m": 250, "from_deg": -17.5, "to_deg": 17.5},
    "side_forward_left": {"range_m": 80, "from_deg": 25, "to_deg": 115},
    "side_forward_right": {"range_m": 80, "from_deg": 245, "to_deg": 335},
    "rear": {"range_m": 50, "from_deg": 112.5, "to_deg": 247.5},
    "side_rear_left": {"range_m": 100, "from_deg": 107.5, "to_deg": 182.5},
    "side_rear_right": {"range_m": 100, "from_deg": 177.5, "to_deg": 252.5},
}
METRICS: dict[str, dict[str, Any]] = {
    "risk": {},
    "headway": {"limit": 12, "flag": 4, "unit": "s"},
    "gain": {"limit": 12, "flag": 1},
    "jerk": {"limit": 12, "flag": 2.5, "unit": "m/s³"},
    "deceleration": {"limit": 10, "flag": 2, "unit": "m/s²"},
}
OBJECTIVES = ("safety", "efficiency", "interaction")
RESERVED = {*OBJECTIVES, "scene", "ego", "time", "driver", "role", "context", "agents", "on_front", "data"}
RESERVED |= {"speed", "length", "width", "leader_length", "leader_width"}


class Objectives(Settings):
    """The metrics whose scores are averaged into each objective (eq. 9)."""

    safety: tuple[str, ...] = Field(("risk",), min_length=1)
    efficiency: tuple[str, ...] = Field(("headway", "gain"), min_length=1)
    interaction: tuple[str, ...] = Field(("jerk", "deceleration"), min_length=1)


class ParetoSettings(Settings):
    """The `pareto` block. Entries given for `zones` and `metrics` are laid over the paper's."""

    context_by: Literal["context", "road", "scene"] = "context"  # the track column that scalers go by
    max_steps: PositiveInt = 500_000  # ego timesteps; past it, a seeded sample of whole vehicles
    smoothing_s: float = Field(0.1, ge=0, le=5)
    zones: dict[Name, Zone] = Field({}, validate_default=True, max_length=32)
    spacing: SpacingSettings = SpacingSettings()
    tail_quantile: Share = 0.97
    headway: HeadwaySettings = HeadwaySettings()
    follower: FollowerSettings = FollowerSettings()
    metrics: dict[Name, Metric] = Field({}, validate_default=True)
    objectives: Objectives = Objectives()
    neighbours: Few = 10
    resamples: int = Field(200, ge=20, le=100_000)
    compared_steps: int = Field(20_000, ge=0)  # timesteps of the other kind of driver to place in the space

    @field_validator("zones", "metrics", mode="before")
    @classmethod
    def _over_the_papers(cls, given: Any, info: Any) -> Any:
        if not isinstance(given, dict):
            return given
        papers: dict[str, Any] = ZONES if info.field_name == "zones" else METRICS
        return papers | {
            name: papers.get(name, {}) | entry if isinstance(entry, dict) else entry
            for name, entry in given.items()
        }

    @model_validator(mode="after")
    def _metrics_exist(self) -> Self:
        for name, metric in self.metrics.items():
            if name in RESERVED or name.startswith("headroom_") or name.endswith(("_flag", "_imputed")):
                raise ValueError(f"'{name}' is a column of the results, so give the metric another name")
            if name not in METRICS and metric.function is None:
                raise ValueError(f"metric '{name}' needs a function, written as package.module:name")
        for name in self.scored_metrics:
            if name not in self.metrics:
                raise ValueError(f"objectives name '{name}', but the metrics are {', '.join(self.metrics)}")
        return self

    @property
    def scored_metrics(self) -> list[str]:
        """The metrics that some objective uses."""
        return list(dict.fromkeys(name for _, names in self.objectives for name in names))

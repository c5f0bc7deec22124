"""The description of a user's own table: which column holds what, and in which units."""

from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, PositiveFloat, StrictBool, model_validator

from followlab.core.settings import Settings

Kind = Literal["car", "truck", "bus", "motorcycle", "bicycle", "pedestrian", "other"]

TRACK_COLUMNS = {"track", "x", "y", "z", "length", "width", "lane", "leader", "context"}
PAIR_COLUMNS = {"follower", "leader", "spacing", "x", "leader_x", "speed", "leader_speed", "length"}
PAIR_COLUMNS |= {"leader_length", "leader_kind", "leader_automated", "split", "style"}
SHARED_COLUMNS = {"scene", "driver", "time", "frame", "kind", "automated", "road", "speed"}


class Constant(Settings):
    """In place of a column's name: the value that all its cells would hold."""

    value: StrictBool | int | float | str


Given = str | Constant


class TableColumns(Settings):
    """The file's name for each quantity. In a table of pairs, unprefixed ones are the follower's."""

    scene: Given | list[str] | None = None
    driver: Given | None = None
    time: str | None = None
    frame: str | None = None
    track: str | None = None
    follower: Given | None = None
    leader: Given | None = None
    x: str | None = None
    y: Given | None = None
    z: Given | None = None
    leader_x: str | None = None
    spacing: str | None = None
    speed: str | None = None
    leader_speed: str | None = None
    length: Given | None = None
    leader_length: Given | None = None
    width: Given | None = None
    kind: Given | None = None
    leader_kind: Given | None = None
    automated: Given | None = None
    leader_automated: Given | None = None
    lane: Given | None = None
    road: Given | None = None
    context: Given | None = None
    split: Given | None = None
    style: Given | None = None


class TableSettings(Settings):
    """A table of tracks (a row per vehicle and instant) or of pairs (a row per pair and instant)."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    layout: Literal["tracks", "pairs"]
    columns: TableColumns
    length_unit: Literal["m", "ft"]
    speed_unit: Literal["m/s", "ft/s", "km/h", "mph"] | None = None  # default: length_unit per second
    time_unit: Literal["s", "ms", "us", "ns"] = "s"
    rate: PositiveFloat | None = None  # Hz, for a `frame` column
    position: Literal["centre", "front", "rear"] | None = None
    spacing: Literal["net", "gross"] | None = None  # bumper to bumper, or front to front
    vehicle_length: PositiveFloat | None = None  # m, where no column gives it
    y_axis: Literal["up", "down"] = "up"
    kinds: dict[str, Kind] = Field(default_factory=dict)
    automated_values: list[StrictBool | str] = [True, "1", "av", "acc"]
    human_values: list[StrictBool | str] = [False, "0", "hv", "human"]
    decimal: Literal[".", ","] | None = None  # needed only where the file leaves it open

    @model_validator(mode="before")
    @classmethod
    def _has_a_unit(cls, values: Any) -> Any:
        if isinstance(values, dict) and values.get("length_unit") is None:
            raise ValueError("set source.table.length_unit to m or ft, the unit of your file's distances")
        return values

    @model_validator(mode="after")
    def _complete(self) -> Self:
        given = set(self.columns.model_dump(exclude_none=True))
        allowed = SHARED_COLUMNS | (TRACK_COLUMNS if self.layout == "tracks" else PAIR_COLUMNS)
        if stray := given - allowed:
            raise ValueError(f"a table of {self.layout} has no use for columns {sorted(stray)}")
        if len(given & {"time", "frame"}) != 1:
            raise ValueError("name exactly one of columns.time and columns.frame")
        if "frame" in given and self.rate is None:
            raise ValueError("columns.frame needs rate, in frames per second")
        if both := set(self.automated_values) & set(self.human_values):
            raise ValueError(f"{both.pop()} is in both automated_values and human_values; set both lists")
        if self.layout == "tracks":
            self._check_tracks(given)
        else:
            self._check_pairs(given)
        return self

    def _check_tracks(self, given: set[str]) -> None:
        if not {"track", "x"} <= given:
            raise ValueError("a table of tracks needs columns.track and columns.x")
        if not given & {"y", "lane"}:
            raise ValueError("to tell lanes apart, name columns.y or columns.lane")
        if self.position is None:
            raise ValueError("set position to the point that x marks: centre, front or rear")
        if "length" not in given and self.vehicle_length is None:
            raise ValueError("gaps need lengths: name columns.length or set vehicle_length")

    def _check_pairs(self, given: set[str]) -> None:
        if not given & {"scene", "follower"}:
            raise ValueError("to tell pairs apart, name columns.scene or columns.follower")
        for speed, x in (("speed", "x"), ("leader_speed", "leader_x")):
            if not given & {speed, x}:
                raise ValueError(f"a table of pairs needs columns.{speed} or columns.{x}")
        if "spacing" in given:
            if self.spacing is None:
                raise ValueError("set spacing to net (bumper to bumper) or gross (front to front)")
            lengths = {"leader_length"} if self.spacing == "gross" else set()
        elif {"x", "leader_x"} <= given and self.position is not None:
            lengths = {"front": {"leader_length"}, "rear": {"length"}}.get(
                self.position, {"length", "leader_length"}
            )
        else:
            raise ValueError("name columns.spacing, or columns.x and columns.leader_x with position")
        if (missing := lengths - given) and self.vehicle_length is None:
            raise ValueError(f"gaps need lengths: name columns.{min(missing)} or set vehicle_length")

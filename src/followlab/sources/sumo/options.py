"""What the options of a SUMO run mean for its floating-car data."""

from pathlib import Path

from followlab.core.errors import InputError
from followlab.sources.sumo.fcd import FloatingCars
from followlab.sources.sumo.xml_files import is_true

DEFAULT_STEP_S = 1.0
SHARE_RECORDED = "device.fcd.probability"
PART_OF_THE_TRAFFIC = "so only part of the traffic is recorded, and a vehicle's leader may be missing"


def refuse_unusable_run(path: Path, cars: FloatingCars) -> None:
    """Refuse a run that models no following, or that leaves out vehicles between those it records."""
    options, steps = cars.options, cars.steps
    no_lanes = steps["edge"].notna().any() and steps["lane"].isna().all()
    if is_true(options.get("mesosim", "")) or (no_lanes and not options):
        raise InputError(
            f"{path} is from a run with --mesosim, which moves vehicles from queue to queue and models no "
            "car following. Run SUMO again without it."
        )
    # A share, where one is given, decides for every vehicle that is not named.
    share = _number(path, options, SHARE_RECORDED, -1)
    partial = {
        SHARE_RECORDED: 0 <= share < 1,
        "device.fcd.explicit": share < 0 and bool(options.get("device.fcd.explicit")),
        "fcd-output.filter-shapes": bool(options.get("fcd-output.filter-shapes")),
    }
    if name := next(filter(partial.get, partial), None):
        raise InputError(
            f"{path} is from a run with --{name} {options[name][:40]}, {PART_OF_THE_TRAFFIC}. Run SUMO again "
            "without it. For a smaller file, record whole edges with --fcd-output.filter-edges.input-file."
        )


def euler_step(path: Path, options: dict[str, str]) -> float | None:
    """The length of the run's Euler steps; 0 if it asked for ballistic ones, and None without a header."""
    if not options:
        return None
    if is_true(options.get("step-method.ballistic", "")):
        return 0.0
    return _number(path, options, "step-length", DEFAULT_STEP_S)


def _number(path: Path, options: dict[str, str], name: str, default: float) -> float:
    try:
        return float(options.get(name, default))
    except ValueError:
        raise InputError(f"{path}: {name} in its header is {options[name][:40]!r}, not a number.") from None

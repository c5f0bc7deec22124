"""The public data sets, and fetching those files of one that a folder lacks."""

import os
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from followlab.core.checksum import file_digest
from followlab.core.errors import InputError
from followlab.sources.download.partial import open_part
from followlab.sources.download.transfer import Transfer

APP_TOKEN = "SOCRATA_APP_TOKEN"  # the environment variable
_HEADER_BYTES = 1 << 16


@dataclass(frozen=True)
class Remote:
    """One published file. Where no checksum is known, its first line must at least hold `header`."""

    url: str
    sha256: str | None = None
    header: bytes = b""
    takes_token: bool = False  # a Socrata portal may ask for an application token


@dataclass(frozen=True)
class DataSet:
    files: dict[str, Remote]  # by the path that each gets in the folder
    licence: str = ""  # terms that must be accepted first


def _on_github(repository: str, commit: str, checksums: dict[str, str]) -> dict[str, Remote]:
    folder = f"https://raw.githubusercontent.com/{repository}/{commit}"
    return {path: Remote(f"{folder}/{path}", sha256) for path, sha256 in checksums.items()}


_TGSIM_IDS = {
    "foggy_bottom": "brzy-6zfh",
    "i395": "97n2-kuqi",
    "i90_94_stationary": "9uas-hf8b",
    "i90_94_moving": "6a6e-vfvi",
    "i294_l1": "7zjf-a4zf",
    "i294_l2": "tpsq-zrwa",
}
_WAYMO_CHECKSUMS = {
    "CF_HV-AV_2/train_cf_2.mat": "c2cf31f6f39291957b7cd36297e6afd0183ade5c51fdf6dea1efb9eb0d43dec5",
    "CF_HV-AV_2/test_cf_2.mat": "6ea8da3a8dba495ac704c62810ca75b4cad970b26ff5be02c50d099e7b5b95ab",
    "CF_HV-AV_4/train_cf_4.mat": "0b3a259b9c4765ebef7adcf5fcfc049901f5f7785db47f477f6e2412ddf9e19b",
    "CF_HV-AV_4/test_cf_4.mat": "b8839c12739abb918218bd8c5716e1bec4d57e0093fd892995f1f5029e735a53",
    "CF_HV-HV_3/test_cf_3.mat": "d20acf11c808e440e8b7032f0f5e463dad5c7ce40eb765de94cec320181ab8e6",
    "CF_HV-HV_4/test_cf_4.mat": "501d1c19307716a729ab902c13e8b02d5d67721b3d138434695c344e45c80d29",
}
_WAYMO_TERMS = """\
These events come from the Waymo Open Dataset. Its licence allows non-commercial use only, and restricts
passing on the data and what is made from it. Register and read it first: https://waymo.com/open/terms"""
DATA_SETS = {
    "waymo_events": DataSet(
        _on_github(
            "18627242758/IQ-Learn-car-following", "dcea2dd7bbb9f4576c16c31889430b65ecf282e9", _WAYMO_CHECKSUMS
        ),
        _WAYMO_TERMS,
    ),
    "ngsim_events": DataSet(
        _on_github(
            "MeixinZhu/Velocity_control",
            "c5a95b3ac24e7d955c4d808e23caf7e732a0f721",
            {"testSet.mat": "1a0620c5943e4812edafd28caa6a1a376582e088e42d5003329435d793ca6dd3"},
        )
    ),
    "tgsim": DataSet(
        {
            f"{name}.csv": Remote(
                f"https://data.transportation.gov/api/v3/views/{key}/export.csv?accessType=DOWNLOAD",
                header=b"xloc_kf",
                takes_token=True,
            )
            for name, key in _TGSIM_IDS.items()
        }
    ),
}


def download(
    source: str, folder: Path, accept_licence: Callable[[str], bool], only: Collection[str] = ()
) -> list[str]:
    """Fetch the files that `folder` lacks, or `only` some. Returns a line on how each was checked."""
    if source not in DATA_SETS:
        raise InputError(
            f"{source} cannot be downloaded; {', '.join(DATA_SETS)} can. See docs/data.md for the rest."
        )
    files, licence = DATA_SETS[source].files, DATA_SETS[source].licence
    stems = {Path(name).stem: None for name in files}
    if unknown := set(only) - set(stems):
        raise InputError(f"{source} has no set {min(unknown)}. Choose from {', '.join(stems)}.")
    wanted = {folder / name: remote for name, remote in files.items() if not only or Path(name).stem in only}

    missing = [path for path in wanted if not path.exists()]
    for path, remote in wanted.items():
        if path not in missing and (fault := _fault(path, remote)):
            raise InputError(f"{path} is there already, but {fault}. Move or delete it, then download again.")
    if missing and licence and not accept_licence(licence):
        raise InputError("The licence was not accepted, so nothing was downloaded.")
    for path in missing:
        _fetch(wanted[path], path, str(path.relative_to(folder)))
    return [
        f"{path}: SHA-256 verified"
        if remote.sha256
        else f"{path}: NOT verified, as no checksum is known; its SHA-256 is {file_digest(path)}"
        for path, remote in wanted.items()
    ]


def _fault(path: Path, remote: Remote) -> str | None:
    if remote.sha256 and file_digest(path) != remote.sha256:
        return "its checksum is not that of the published file"
    with path.open("rb") as file:
        if remote.header not in file.readline(_HEADER_BYTES).lower():
            return "it does not start with the data set's column names"
    return None


def _fetch(remote: Remote, path: Path, label: str) -> None:
    """The file gets its real name only when it is whole and checked."""
    token = os.environ.get(APP_TOKEN, "").strip() if remote.takes_token else ""
    try:
        with open_part(path, remote.url) as part:
            content = Transfer(part, label, remote.sha256, {"X-App-Token": token} if token else {}).run()
            if not (fault := _fault(content, remote)) and not path.exists():
                content.replace(path)
            part.discard()
    except OSError as error:
        wants_token = remote.takes_token and str(error).startswith(("401", "403"))
        advice = f"Set {APP_TOKEN} to an application token from the portal" if wants_token else "Run it again"
        raise InputError(
            f"Could not fetch {remote.url}: {error}\nFinished files are kept. {advice}, or save it as {path}."
        ) from error
    if fault:
        raise InputError(f"{remote.url} sent a file, but {fault}, so it was not kept.")

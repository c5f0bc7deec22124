"""Brings a working folder of an earlier followlab up to date, and keeps its user's edits."""

import re
import tomllib
from pathlib import Path

import yaml

from followlab.cli.scaffold import BUILD_TABLES, logging_config, named_package, package_name, write_file
from followlab.core.errors import InputError
from followlab.core.template import TEMPLATE
from followlab.workflow.cache.hashes import digest_of

# The catalog entries that `init` used to copy, by the start of their digests. The package now has them.
COPIED_ENTRIES = """
0066c1e1 082e9cfa 0959779b 0a59e803 0c1851e0 0d0df52a 0ebbf92b 0f06bd16 0f5d30a3 0fce4410 11567920 146d6331
197fa44d 21873b81 22039bf2 2213381a 24637ddc 2aa67fb9 2bd3a35a 31bae8c0 32d33036 33d8b01e 34f4c0bf 35742792
382c98c2 3a5ee63a 3c363fb2 403bffa5 42a98fc1 45d5be32 47a7e331 49436ea6 5015e2c8 50798d43 5e6b584e 6165c9f2
62c2efd2 65ed9d71 66fdc7f8 68609563 70d2d9d1 735fa818 77a8eb62 7a767e25 7f42d52c 80a64f74 82ba4543 85cbaffd
8a1dc22f 8a8531b5 8b0efdf5 8e1c2da2 91172953 92bedc4f 9b73f74e 9b84b5f1 9c89839d 9d66f727 9eb2bf26 9ed0339b
a12d5ed4 a3ce1394 a4758490 ab118bbd adeb72b4 b1c68b34 b2841f31 b5c01a0d b7eca553 b8a8adf7 c0877562 c1e7ae3c
c340315e c51e911b c5550d74 cbd52a52 ccc96027 ccd1e0aa cf3376d9 cfc230d1 d083159c d1bafe5c d316fe40 d3d61b55
d3dee92b d63d2865 d87108d1 dc76366e e2944601 e54acbdf e98de262 f2ff27c7 f48c3312 fca84242 fced97a5
"""
FORMATS = {"Json": "json.JSONDataset", "Text": "text.TextDataset", "Partitioned": "partitions"}
OLD_TYPE = re.compile(r"followlab\.storage\.(datasets|inputs)\.(\w+)")
OLD_HEADER = re.compile(r"\A# Each stage lists its datasets .*\n# <out>/.*\n")


def update_project(folder: Path) -> list[str]:
    """Make the changes, and say which they were."""
    files = [path for path in sorted((folder / "conf").rglob("*")) if path.suffix in (".yml", ".yaml")]
    # All are worked out first, so that a file that cannot be read stops the update before any change.
    texts = {path: _updated_catalog(path) for path in files if OLD_TYPE.search(_read(path))}
    if named_package(folder) == "followlab" and not (folder / "src/followlab").is_dir():
        package, logging = package_name(folder), folder / "conf/logging.yml"
        texts[folder / "pyproject.toml"] = _with_package(_read(folder / "pyproject.toml"), package)
        if logging.exists() and _read(logging) == _read(TEMPLATE / "conf/logging.yml"):
            texts[logging] = logging_config(package)
    changes = []
    for path, text in texts.items():
        name = path.relative_to(folder).as_posix()
        if text.strip():
            write_file(path.resolve(), text.encode())
            changes.append(f"Updated {name}, keeping your edits.")
        else:
            path.unlink()
            changes.append(f"Removed {name}: followlab now brings its entries, and you had changed none.")
    return changes


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def _with_package(text: str, package: str) -> str:
    for key, value in {"package_name": package, "source_dir": "src"}.items():
        text = re.sub(rf"""(?m)^(\s*{key}\s*=\s*)["'][^"']*["']""", rf'\1"{value}"', text)
    if tomllib.loads(text).keys().isdisjoint({"project", "build-system"}):
        text += "\n" + BUILD_TABLES.format(package=package).rstrip() + "\n"
    return text


def _updated_catalog(path: Path) -> str:
    """Edits the text in place, so that comments and layout stay."""
    text = _read(path)
    try:
        entries, root = yaml.safe_load(text), yaml.compose(text)
    except yaml.YAMLError as error:
        raise InputError(f"{path} cannot be read, so nothing was changed: {error}") from None
    edits = []
    for key, entry in root.value if isinstance(root, yaml.MappingNode) else ():
        if not isinstance(entry, yaml.MappingNode) or entry.start_mark.index < key.end_mark.index:
            continue  # the second is an alias of another entry
        start, end = key.start_mark.index, _end_of(entry, text)
        if digest_of([key.value, entries[key.value]])[:8] in COPIED_ENTRIES.split() and not (
            set(text[start:end]) & set("#&")
        ):
            edits.append((start, len(text) - len(text[end:].lstrip("\n")), ""))
            continue
        for field, value in entry.value:
            if field.value == "type" and (old := OLD_TYPE.fullmatch(str(value.value))):
                between = ", " if entry.flow_style else "\n" + " " * field.start_mark.column
                fields = _new_fields(old, str(entries[key.value].get("filepath")))
                edits.append((value.start_mark.index, value.end_mark.index, between.join(fields)))
    for start, end, new in reversed(edits):
        text = text[:start] + new + text[end:]
    return OLD_HEADER.sub("", text)


def _end_of(entry: yaml.MappingNode, text: str) -> int:
    """The end of its last line. YAML's own mark lies past the comments that follow."""
    last = entry
    while isinstance(last, yaml.CollectionNode) and not last.flow_style:
        last = last.value[-1][1] if isinstance(last, yaml.MappingNode) else last.value[-1]
    return (text + "\n").index("\n", last.end_mark.index)


def _new_fields(old: re.Match[str], filepath: str) -> list[str]:
    """The value of `type`, and the field that follows it."""
    if old[1] == "inputs":
        return [f"followlab.workflow.{old[2]}Dataset"]
    table = "pandas.CSVDataset" if filepath.endswith(".csv") else "pandas.ParquetDataset"
    dataset = table if old[2] == "Table" else FORMATS.get(old[2], old[2].lower())
    return ["followlab.workflow.VersionedDataset", f"dataset: {dataset}"]

"""SUMO's XML files, streamed within stated limits."""

import gzip
import zlib
from collections.abc import Callable
from pathlib import Path
from xml.parsers import expat

from followlab.core.errors import InputError

MAX_DEPTH = 16
MAX_TAG_BYTES = 1 << 22
_BLOCK_BYTES = 1 << 16


def stream(
    path: Path,
    roots: tuple[str, ...],
    on_element: Callable[[str, dict[str, str]], None],
    on_comment: Callable[[str], None] | None = None,
) -> str:
    """Stream every element to `on_element`. Returns the root's tag, at once if it is not in `roots`."""
    parser, depth, root = expat.ParserCreate(), 0, ""

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth, root
        depth, root = depth + 1, root or tag
        if depth > MAX_DEPTH:
            raise ValueError(f"elements are nested more than {MAX_DEPTH} deep")
        if root in roots:
            on_element(tag, attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1

    def refuse_entity(*declaration: object) -> None:
        raise ValueError("it declares an XML entity, which SUMO never writes")

    parser.StartElementHandler, parser.EndElementHandler, parser.EntityDeclHandler = start, end, refuse_entity
    parser.CommentHandler = on_comment
    try:
        with path.open("rb") as raw, gzip.open(raw) if path.suffix.lower() == ".gz" else raw as file:
            while block := file.read(_BLOCK_BYTES):
                parser.Parse(block)
                if root and root not in roots:
                    return root
                if file.tell() - parser.CurrentByteIndex > MAX_TAG_BYTES:
                    raise ValueError(f"a tag is longer than {MAX_TAG_BYTES >> 20} MB")
            parser.Parse(b"", True)
    except expat.ExpatError as error:
        problem = f"{expat.ErrorString(error.code)}; the file is cut short or is not SUMO's XML"
    except (EOFError, zlib.error, gzip.BadGzipFile):
        problem = "the gzip file is cut short or corrupt"
    except KeyError as error:
        problem = f"the attribute {error} is missing"
    except (ValueError, LookupError) as error:
        problem = str(error)
    else:
        return root
    raise InputError(f"{path}, line {parser.CurrentLineNumber}: {problem}.")


def is_true(value: str) -> bool:
    """Whether SUMO takes this for yes."""
    return value.lower() in ("1", "yes", "true", "on", "x", "t")


def seconds(value: str) -> float:
    """A time, which --human-readable-time writes as [days:]hours:minutes:seconds."""
    parts = value.split(":")[::-1]
    return sum(float(part) * unit for part, unit in zip(parts, (1, 60, 3600, 86_400), strict=False))


def root_of(path: Path) -> str:
    """The tag that says what kind of file this is."""
    return stream(path, (), lambda tag, attributes: None)

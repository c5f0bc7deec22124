"""The optional packages that exports need."""

from importlib.util import find_spec

from followlab.core.errors import InputError

MODULES = {"onnx": ("onnx", "onnxruntime"), "sumo": ("libsumo",)}


def require(extra: str) -> None:
    if missing := [name for name in MODULES[extra] if find_spec(name) is None]:
        raise InputError(
            f"This needs the `{extra}` extra ({', '.join(missing)} not found). "
            f'Install it with: pip install "followlab[{extra}]"'
        )

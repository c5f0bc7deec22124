"""The check that every loader makes of a stored form's format version."""

from followlab.core.errors import InputError


def check_format(found: object, known: int, what: object) -> None:
    """Refuse `what` (a file or its description) unless its format version is `known` or older."""
    if not str(found).isdecimal():
        raise InputError(f"{what} has no format version, so followlab did not write it or it is damaged.")
    if int(str(found)) > known:
        raise InputError(
            f"{what} has format version {found}, and this followlab reads up to version {known}. "
            "Upgrade followlab to read it."
        )

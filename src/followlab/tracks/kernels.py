"""How the loops of this package are compiled.

A first run waits for the compiler, which takes far longer over an allocation, a sort or an array expression
than over a loop. So kernels are plain loops that fill arrays which their callers made.
"""

import numpy as np
from numba import njit

# Without allocations there are no references to count, which would take most of the leader search's time.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

kernel = njit(cache=True, **_OPTIONS)  # type: ignore[call-overload]
# For what only kernels call.
inlined = njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)  # type: ignore[call-overload]


def read_only(values: np.ndarray) -> np.ndarray:
    """As pandas hands out a column. numba would compile a kernel again for a writable or strided array."""
    view = np.ascontiguousarray(values).view()
    view.flags.writeable = False
    return view

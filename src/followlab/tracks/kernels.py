"""How the loops of this package are compiled."""

from typing import Any

import numpy as np
from numba import carray, njit, types

kernel = njit(cache=True, error_model="numpy")
inlined = njit(forceinline=True, error_model="numpy")  # for what only kernels call


@njit(forceinline=True, locals={"data": types.voidptr})
def borrowed(array: np.ndarray) -> np.ndarray:
    """For use within a kernel: a view of one of its contiguous arguments, with no count of references.

    numba counts at each call that is passed an array, which would take most of the leader search's time.
    """
    assert array.flags.c_contiguous
    data: Any = array.ctypes
    return carray(data, array.shape, array.dtype)


def read_only(values: np.ndarray) -> np.ndarray:
    """As pandas hands out a column. numba would compile a kernel again for a writable or strided array."""
    view = np.ascontiguousarray(values).view()
    view.flags.writeable = False
    return view

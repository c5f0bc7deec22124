from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy

from followlab.core.errors import InputError
from followlab.core.tensor_files import TensorFormat

FORMAT = TensorFormat("model", "key", 2, safetensors.numpy)
SAVED = FORMAT.write({"weights": np.arange(3.0)}, {"seed": 1})


def test_what_is_written_is_read_by_this_version_and_later_ones():
    assert replace(FORMAT, version=3).description(SAVED) == {"format": 2, "seed": 1}
    assert FORMAT.tensors(SAVED)["weights"].tolist() == [0, 1, 2]


def test_newer_foreign_and_cut_files_are_refused():
    with pytest.raises(InputError, match="format version 2"):
        replace(FORMAT, version=1).description(SAVED)
    with pytest.raises(InputError, match="not a followlab reward"):
        replace(FORMAT, name="reward", key="other").description(SAVED)
    with pytest.raises(InputError, match="cut short"):
        FORMAT.description(SAVED[:20])
    with pytest.raises(InputError, match="damaged"):
        FORMAT.tensors(SAVED[:-8])

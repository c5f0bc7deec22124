"""Kedro's catalog, quicker to start."""

from typing import Any

from kedro.framework.context import CatalogCommandsMixin
from kedro.io import DataCatalog, MemoryDataset
from kedro.io.core import is_parameter


class Catalog(DataCatalog, CatalogCommandsMixin):
    def __setitem__(self, key: str, value: Any) -> None:
        # Left to choose how to copy a parameter, Kedro imports pandas, needless in a run that reuses all.
        if is_parameter(key) and not isinstance(value, MemoryDataset):
            value = MemoryDataset(value, copy_mode="deepcopy")
        super().__setitem__(key, value)

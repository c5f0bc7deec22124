"""The catalog entries of the further outputs that models declare."""

from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any

from followlab.learning.algorithm import Algorithm, Output

TABLES = {".csv": "pandas.CSVDataset", ".parquet": "pandas.ParquetDataset"}


def catalog_entries(models: Mapping[str, Algorithm]) -> dict[str, dict[str, Any]]:
    return {
        f"{model}.{output.name}": _entry(output, model)
        for model, algorithm in models.items()
        for output in _outputs(algorithm)
    }


def _outputs(algorithm: Algorithm) -> list[Output]:
    """Those declared, and the PDF of each one that is both printed and drawn, so that a run points to it."""
    declared = [*algorithm.tables, *(output for step in algorithm.steps for output in step.outputs)]
    return declared + [
        Output(f"{output.name}_print", f"08_reporting/{{model}}/{output.name}.pdf", f"{output.show}, drawn")
        for output in declared
        if output.chart and output.show
    ]


def _entry(output: Output, model: str) -> dict[str, Any]:
    entry = {
        "type": "followlab.workflow.VersionedDataset",
        "dataset": TABLES.get(PurePosixPath(output.filepath).suffix, "bytes"),
        "filepath": output.filepath.format(model=model),
        "show": output.show,
        "columns": list(output.columns),
    }
    return {key: value for key, value in entry.items() if value}

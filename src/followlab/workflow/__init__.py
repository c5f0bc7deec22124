"""What followlab adds to Kedro: versioned datasets, the refresh, run records and the console."""

from followlab.workflow.datasets.inputs import ProvenanceDataset, RawDataset
from followlab.workflow.datasets.versioned import VersionedDataset
from followlab.workflow.flags import accepts_unavailable, optional

__all__ = ["ProvenanceDataset", "RawDataset", "VersionedDataset", "accepts_unavailable", "optional"]

# Each stage lists its datasets in catalog_<stage>.yml. A `filepath` of <layer>/<file> is stored as
# <out>/<layer>/<name>/<file>/<version>/<file>. `{model}` stands for each model's name, and no other.

raw:
  type: followlab.workflow.RawDataset
  metadata: {kedro-viz: {layer: raw}}

provenance:
  type: followlab.workflow.ProvenanceDataset
  metadata: {kedro-viz: {layer: reporting}}

event_parts:
  type: followlab.workflow.VersionedDataset
  dataset: partitions
  filepath: 02_intermediate/event_parts.json

funnel_parts:
  type: followlab.workflow.VersionedDataset
  dataset: partitions
  filepath: 02_intermediate/funnel_parts.json

funnel:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.CSVDataset
  filepath: 02_intermediate/funnel.csv
  show: What each extraction rule removed
  columns: [data, rule, steps_removed, steps_left, long_enough]

left_out_events:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.CSVDataset
  filepath: 02_intermediate/left_out_events.csv

events:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.ParquetDataset
  filepath: 03_primary/events.parquet
  show: Events

quality:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.CSVDataset
  filepath: 03_primary/quality.csv
  show: Data quality

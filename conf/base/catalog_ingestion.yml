tracks:
  type: followlab.workflow.VersionedDataset
  dataset: partitions
  filepath: 02_intermediate/tracks.json

track_quality:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.CSVDataset
  filepath: 02_intermediate/track_quality.csv
  show: What became of the rows

files:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.CSVDataset
  filepath: 02_intermediate/files.csv

tracks:
  type: followlab.storage.datasets.Partitioned
  filepath: 02_intermediate/tracks.json

track_quality:
  type: followlab.storage.datasets.Table
  filepath: 02_intermediate/track_quality.csv
  show: What became of the rows

files:
  type: followlab.storage.datasets.Table
  filepath: 02_intermediate/files.csv

tracks:
  type: followlab.workflow.datasets.formats.Partitioned
  filepath: 02_intermediate/tracks.json

track_quality:
  type: followlab.workflow.datasets.formats.Table
  filepath: 02_intermediate/track_quality.csv
  show: What became of the rows

files:
  type: followlab.workflow.datasets.formats.Table
  filepath: 02_intermediate/files.csv

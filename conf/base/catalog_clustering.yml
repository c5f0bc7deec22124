training_roster:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.ParquetDataset
  filepath: 04_feature/training_roster.parquet

test_roster:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.ParquetDataset
  filepath: 04_feature/test_roster.parquet

held_out:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.CSVDataset
  filepath: 04_feature/held_out.csv

split_summary:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.CSVDataset
  filepath: 04_feature/split_summary.csv
  show: Splits

style_model:
  type: followlab.workflow.VersionedDataset
  dataset: json.JSONDataset
  filepath: 04_feature/style_model.json

style_table:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.CSVDataset
  filepath: 04_feature/style_table.csv
  show: Driving styles
  columns: [group, drivers, events, spacing, headway, acceleration, deceleration, mean_speed, speed_sd, min_speed, max_speed]

style_summary:
  type: followlab.workflow.VersionedDataset
  dataset: json.JSONDataset
  filepath: 04_feature/style_summary.json

style_points:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.ParquetDataset
  filepath: 04_feature/style_points.parquet

training_events:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.ParquetDataset
  filepath: 05_model_input/training_events.parquet

test_events:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.ParquetDataset
  filepath: 05_model_input/test_events.parquet

# A model's further outputs are declared in its own file, under src/followlab/learning/algorithms.

"{model}.fitted_drivers":
  type: followlab.workflow.VersionedDataset
  dataset: folder
  filepath: 06_models/{model}/fitted_drivers

"{model}.fitted_rewards":
  type: followlab.workflow.VersionedDataset
  dataset: folder
  filepath: 06_models/{model}/fitted_rewards

"{model}.fit_summary":
  type: followlab.workflow.VersionedDataset
  dataset: pandas.ParquetDataset
  filepath: 06_models/{model}/fit_summary.parquet

"{model}.training_cost":
  type: followlab.workflow.VersionedDataset
  dataset: pandas.ParquetDataset
  filepath: 06_models/{model}/training_cost.parquet

borrowing:
  type: followlab.workflow.VersionedDataset
  dataset: json.JSONDataset
  filepath: 06_models/borrowing.json

"{model}.drivers":
  type: followlab.workflow.VersionedDataset
  dataset: folder
  filepath: 06_models/{model}/drivers

"{model}.borrowed_drivers":
  type: followlab.workflow.VersionedDataset
  dataset: folder
  filepath: 06_models/{model}/drivers
  borrow: drivers_from

borrowed_events:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.ParquetDataset
  filepath: 03_primary/events.parquet
  borrow: drivers_from

borrowed_surface:
  type: followlab.workflow.VersionedDataset
  dataset: bytes
  filepath: 06_models/pareto/analysis.safetensors
  borrow: surface_from

borrowed_metrics:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.ParquetDataset
  filepath: 04_feature/pareto/metrics.parquet
  borrow: surface_from

borrowed_pairs:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.ParquetDataset
  filepath: 03_primary/pareto/pairs.parquet
  borrow: surface_from

borrowed_traffic:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.ParquetDataset
  filepath: 03_primary/pareto/traffic.parquet
  borrow: surface_from

"{model}.rewards":
  type: followlab.workflow.VersionedDataset
  dataset: folder
  filepath: 06_models/{model}/rewards

"{model}.training":
  type: followlab.workflow.VersionedDataset
  dataset: pandas.CSVDataset
  filepath: 06_models/{model}/training.csv

"{model}.curves":
  type: followlab.workflow.VersionedDataset
  dataset: pandas.CSVDataset
  filepath: 06_models/{model}/curves.csv

"{model}.rollouts":
  type: followlab.workflow.VersionedDataset
  dataset: pandas.ParquetDataset
  filepath: 07_model_output/{model}/rollouts.parquet

"{model}.event_scores":
  type: followlab.workflow.VersionedDataset
  dataset: pandas.ParquetDataset
  filepath: 07_model_output/{model}/event_scores.parquet
  columns: [event, group, seed, rmspe_gap, mse_gap, crashed]

"{model}.scores":
  type: followlab.workflow.VersionedDataset
  dataset: pandas.CSVDataset
  filepath: 07_model_output/{model}/scores.csv
  show: Test scores, with 95% intervals
  columns: [model, group, warmup_s, events, rmspe_gap, mse_gap, crashes, rmspe_speed, jerk, ttc]

"{model}.fold_scores":
  type: followlab.workflow.VersionedDataset
  dataset: pandas.ParquetDataset
  filepath: 07_model_output/{model}/fold_scores.parquet

"{model}.cross_validation":
  type: followlab.workflow.VersionedDataset
  dataset: pandas.CSVDataset
  filepath: 07_model_output/{model}/cross_validation.csv
  show: Cross-validation on non-test events, with 95% intervals
  columns: [model, group, setting, events, mse_gap, crashes, rmspe_gap, jerk]

"{model}.reward_maps":
  type: followlab.workflow.VersionedDataset
  dataset: pandas.ParquetDataset
  filepath: 07_model_output/{model}/reward_maps.parquet

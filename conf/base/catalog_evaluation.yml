leaderboard:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.CSVDataset
  filepath: 07_model_output/leaderboard.csv
  show: Leaderboard on test events, with 95% intervals
  columns: [group, model, warmup_s, rmspe_gap, mse_gap, crashes, mse_gap_vs_idm, mse_gap_vs_speed_match, jerk]

differences:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.CSVDataset
  filepath: 07_model_output/differences.csv

fold_differences:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.CSVDataset
  filepath: 07_model_output/fold_differences.csv

cross_validation:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.CSVDataset
  filepath: 07_model_output/cross_validation.csv
  show: Cross-validation on non-test events, with 95% intervals
  columns: [group, model, setting, mse_gap, crashes, mse_gap_vs_idm, mse_gap_vs_speed_match]

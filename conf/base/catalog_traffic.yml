stress_summary:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.CSVDataset
  filepath: 07_model_output/stress/stress_summary.csv
  show: Stress test
  columns: [group, model, equilibrium, string_gain, avoidable_crashes, cases, platoon_crashes, free_speed]

stress_cases:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.CSVDataset
  filepath: 07_model_output/stress/stress_cases.csv

string_gains:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.CSVDataset
  filepath: 07_model_output/stress/string_gains.csv

flow_density:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.CSVDataset
  filepath: 07_model_output/stress/flow_density.csv

platoon_trajectories:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.ParquetDataset
  filepath: 07_model_output/stress/platoon_trajectories.parquet

leader_events:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.ParquetDataset
  filepath: 05_model_input/leader_events.parquet

leader_comparison:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.CSVDataset
  filepath: 07_model_output/leaders/leader_comparison.csv
  show: Behind an AV and behind a human at matched speeds, with 95% intervals
  columns: [measure, unit, difference, behind_av, behind_human, note]

leader_by_speed:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.CSVDataset
  filepath: 07_model_output/leaders/leader_by_speed.csv

leader_reward_maps:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.ParquetDataset
  filepath: 07_model_output/leaders/leader_reward_maps.parquet

chosen_egos:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.ParquetDataset
  filepath: 03_primary/pareto/egos.parquet

ego_steps:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.ParquetDataset
  filepath: 03_primary/pareto/steps.parquet

ego_pairs:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.ParquetDataset
  filepath: 03_primary/pareto/pairs.parquet

ego_traffic:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.ParquetDataset
  filepath: 03_primary/pareto/traffic.parquet

spacing_model:
  type: followlab.workflow.VersionedDataset
  dataset: bytes
  filepath: 04_feature/pareto/spacing.safetensors

pair_risk:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.ParquetDataset
  filepath: 04_feature/pareto/risk.parquet

risk_tail:
  type: followlab.workflow.VersionedDataset
  dataset: bytes
  filepath: 04_feature/pareto/tail.safetensors

tail_stability:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.CSVDataset
  filepath: 04_feature/pareto/tail_stability.csv

delay_model:
  type: followlab.workflow.VersionedDataset
  dataset: bytes
  filepath: 04_feature/pareto/delay.safetensors

ego_metrics:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.ParquetDataset
  filepath: 04_feature/pareto/metrics.parquet

objective_scalers:
  type: followlab.workflow.VersionedDataset
  dataset: bytes
  filepath: 05_model_input/pareto/scalers.safetensors

ego_scores:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.ParquetDataset
  filepath: 05_model_input/pareto/scaled_steps.parquet

step_account:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.CSVDataset
  filepath: 05_model_input/pareto/step_account.csv

objectives:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.ParquetDataset
  filepath: 05_model_input/pareto/objectives.parquet

compared_objectives:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.ParquetDataset
  filepath: 05_model_input/pareto/compared_objectives.parquet

surface_model:
  type: followlab.workflow.VersionedDataset
  dataset: bytes
  filepath: 06_models/pareto/surface.safetensors

pareto_analysis:
  type: followlab.workflow.VersionedDataset
  dataset: bytes
  filepath: 06_models/pareto/analysis.safetensors

surface_grid:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.ParquetDataset
  filepath: 07_model_output/pareto/surface_grid.parquet

front_hull:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.ParquetDataset
  filepath: 07_model_output/pareto/hull.parquet

vehicle_headroom:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.CSVDataset
  filepath: 07_model_output/pareto/vehicle_headroom.csv

pareto_summary:
  type: followlab.workflow.VersionedDataset
  dataset: json.JSONDataset
  filepath: 07_model_output/pareto/summary.json

metric_table:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.CSVDataset
  filepath: 07_model_output/pareto/metric_table.csv

pareto_table:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.CSVDataset
  filepath: 07_model_output/pareto/pareto_table.csv
  show: Mean objectives by Pareto status

av_human_table:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.CSVDataset
  filepath: 07_model_output/pareto/av_human_table.csv
  show: Automated and human drivers in one space
  columns: [data, measure, difference, av, human]

pareto_findings:
  type: followlab.workflow.VersionedDataset
  dataset: text.TextDataset
  filepath: 08_reporting/pareto/findings.txt
  show: The Pareto analysis

"pareto_{figure}_figure":
  type: followlab.workflow.VersionedDataset
  dataset: figure
  filepath: 08_reporting/pareto/{figure}.json

pareto_print:
  type: followlab.workflow.VersionedDataset
  dataset: folder
  filepath: 08_reporting/pareto/print

pareto_page:
  type: followlab.workflow.VersionedDataset
  dataset: text.TextDataset
  filepath: 08_reporting/pareto/figures.html
  show: Pareto figures

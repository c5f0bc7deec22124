chosen_egos:
  type: followlab.storage.datasets.Table
  filepath: 03_primary/pareto/egos.parquet

ego_steps:
  type: followlab.storage.datasets.Table
  filepath: 03_primary/pareto/steps.parquet

ego_pairs:
  type: followlab.storage.datasets.Table
  filepath: 03_primary/pareto/pairs.parquet

ego_traffic:
  type: followlab.storage.datasets.Table
  filepath: 03_primary/pareto/traffic.parquet

spacing_model:
  type: followlab.storage.datasets.Bytes
  filepath: 04_feature/pareto/spacing.safetensors

pair_risk:
  type: followlab.storage.datasets.Table
  filepath: 04_feature/pareto/risk.parquet

risk_tail:
  type: followlab.storage.datasets.Bytes
  filepath: 04_feature/pareto/tail.safetensors

tail_stability:
  type: followlab.storage.datasets.Table
  filepath: 04_feature/pareto/tail_stability.csv

delay_model:
  type: followlab.storage.datasets.Bytes
  filepath: 04_feature/pareto/delay.safetensors

ego_metrics:
  type: followlab.storage.datasets.Table
  filepath: 04_feature/pareto/metrics.parquet

objective_scalers:
  type: followlab.storage.datasets.Bytes
  filepath: 05_model_input/pareto/scalers.safetensors

ego_scores:
  type: followlab.storage.datasets.Table
  filepath: 05_model_input/pareto/scaled_steps.parquet

step_account:
  type: followlab.storage.datasets.Table
  filepath: 05_model_input/pareto/step_account.csv

objectives:
  type: followlab.storage.datasets.Table
  filepath: 05_model_input/pareto/objectives.parquet

compared_objectives:
  type: followlab.storage.datasets.Table
  filepath: 05_model_input/pareto/compared_objectives.parquet

surface_model:
  type: followlab.storage.datasets.Bytes
  filepath: 06_models/pareto/surface.safetensors

pareto_analysis:
  type: followlab.storage.datasets.Bytes
  filepath: 06_models/pareto/analysis.safetensors

surface_grid:
  type: followlab.storage.datasets.Table
  filepath: 07_model_output/pareto/surface_grid.parquet

front_hull:
  type: followlab.storage.datasets.Table
  filepath: 07_model_output/pareto/hull.parquet

vehicle_headroom:
  type: followlab.storage.datasets.Table
  filepath: 07_model_output/pareto/vehicle_headroom.csv

pareto_summary:
  type: followlab.storage.datasets.Json
  filepath: 07_model_output/pareto/summary.json

metric_table:
  type: followlab.storage.datasets.Table
  filepath: 07_model_output/pareto/metric_table.csv

pareto_table:
  type: followlab.storage.datasets.Table
  filepath: 07_model_output/pareto/pareto_table.csv
  show: Mean objectives by Pareto status

av_human_table:
  type: followlab.storage.datasets.Table
  filepath: 07_model_output/pareto/av_human_table.csv
  show: Automated and human drivers in one space
  columns: [data, measure, difference, av, human]

pareto_findings:
  type: followlab.storage.datasets.Text
  filepath: 08_reporting/pareto/findings.txt
  show: The Pareto analysis

"pareto_{figure}_figure":
  type: followlab.storage.datasets.Figure
  filepath: 08_reporting/pareto/{figure}.json

pareto_print:
  type: followlab.storage.datasets.Folder
  filepath: 08_reporting/pareto/print

pareto_page:
  type: followlab.storage.datasets.Text
  filepath: 08_reporting/pareto/figures.html
  show: Pareto figures

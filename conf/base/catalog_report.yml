"{model}.{subject}_figure":
  type: followlab.workflow.VersionedDataset
  dataset: figure
  filepath: 08_reporting/{model}/{subject}.json

"{model}.{subject}_print":
  type: followlab.workflow.VersionedDataset
  dataset: bytes
  filepath: 08_reporting/{model}/{subject}.pdf

"report.{subject}_figure":
  type: followlab.workflow.VersionedDataset
  dataset: figure
  filepath: 08_reporting/report/{subject}.json

"report.{subject}_print":
  type: followlab.workflow.VersionedDataset
  dataset: bytes
  filepath: 08_reporting/report/{subject}.pdf

"{model}.reward_maps_print":
  type: followlab.workflow.VersionedDataset
  dataset: bytes
  filepath: 08_reporting/{model}/reward_maps.pdf
  show: Reward maps of {model}

report.examples:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.ParquetDataset
  filepath: 08_reporting/report/examples.parquet

findings:
  type: followlab.workflow.VersionedDataset
  dataset: text.TextDataset
  filepath: 08_reporting/findings.txt
  show: Findings

paper_files:
  type: followlab.workflow.VersionedDataset
  dataset: folder
  filepath: 08_reporting/paper
  show: Tables and figures for a paper

report_page:
  type: followlab.workflow.VersionedDataset
  dataset: text.TextDataset
  filepath: 08_reporting/report.html
  show: Report

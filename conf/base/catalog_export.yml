onnx_files:
  type: followlab.workflow.VersionedDataset
  dataset: folder
  filepath: 07_model_output/export/onnx
  show: ONNX files

onnx_listing:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.ParquetDataset
  filepath: 07_model_output/export/onnx_listing.parquet

sumo_files:
  type: followlab.workflow.VersionedDataset
  dataset: folder
  filepath: 07_model_output/export/sumo
  show: SUMO vehicle types

sumo_listing:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.ParquetDataset
  filepath: 07_model_output/export/sumo_listing.parquet

exports:
  type: followlab.workflow.VersionedDataset
  dataset: pandas.CSVDataset
  filepath: 07_model_output/export/exports.csv
  show: Exports
  columns: [file, holds, difference_m, types, median_rmspe_gap, trained_on]

raw: {type: followlab.workflow.RawDataset}
tracks: {type: followlab.workflow.VersionedDataset, dataset: partitions, filepath: 02_intermediate/tracks.json}
events: {type: followlab.workflow.VersionedDataset, dataset: pandas.ParquetDataset, filepath: 03_primary/events.parquet, show: Events}
"{model}.drivers": {type: followlab.workflow.VersionedDataset, dataset: folder, filepath: "06_models/{model}/drivers"}
"{model}.borrowed": {type: followlab.workflow.VersionedDataset, dataset: folder, filepath: "06_models/{model}/drivers", borrow: drivers_from}
"{model}.scores": {type: followlab.workflow.VersionedDataset, dataset: pandas.CSVDataset, filepath: "07_model_output/{model}/scores.csv", show: "Scores of {model}"}
leaderboard: {type: followlab.workflow.VersionedDataset, dataset: pandas.CSVDataset, filepath: 08_reporting/leaderboard.csv, show: Leaderboard}
front: {type: followlab.workflow.VersionedDataset, dataset: json.JSONDataset, filepath: 04_feature/front.json}
surface: {type: followlab.workflow.VersionedDataset, dataset: json.JSONDataset, filepath: 06_models/surface.json}
report: {type: followlab.workflow.VersionedDataset, dataset: text.TextDataset, filepath: 08_reporting/report.html, show: Report}

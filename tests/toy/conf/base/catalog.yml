raw: {type: followlab.storage.inputs.Raw}
tracks: {type: followlab.storage.datasets.Partitioned, filepath: 02_intermediate/tracks.json}
events: {type: followlab.storage.datasets.Table, filepath: 03_primary/events.parquet, show: Events}
"{model}.drivers": {type: followlab.storage.datasets.Folder, filepath: "06_models/{model}/drivers"}
"{model}.borrowed": {type: followlab.storage.datasets.Folder, filepath: "06_models/{model}/drivers", borrow: drivers_from}
"{model}.scores": {type: followlab.storage.datasets.Table, filepath: "07_model_output/{model}/scores.csv", show: "Scores of {model}"}
leaderboard: {type: followlab.storage.datasets.Table, filepath: 08_reporting/leaderboard.csv, show: Leaderboard}
front: {type: followlab.storage.datasets.Json, filepath: 04_feature/front.json}
surface: {type: followlab.storage.datasets.Json, filepath: 06_models/surface.json}
report: {type: followlab.storage.datasets.Text, filepath: 08_reporting/report.html, show: Report}

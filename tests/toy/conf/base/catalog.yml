raw: {type: followlab.workflow.datasets.inputs.Raw}
tracks: {type: followlab.workflow.datasets.formats.Partitioned, filepath: 02_intermediate/tracks.json}
events: {type: followlab.workflow.datasets.formats.Table, filepath: 03_primary/events.parquet, show: Events}
"{model}.drivers": {type: followlab.workflow.datasets.formats.Folder, filepath: "06_models/{model}/drivers"}
"{model}.borrowed": {type: followlab.workflow.datasets.formats.Folder, filepath: "06_models/{model}/drivers", borrow: drivers_from}
"{model}.scores": {type: followlab.workflow.datasets.formats.Table, filepath: "07_model_output/{model}/scores.csv", show: "Scores of {model}"}
leaderboard: {type: followlab.workflow.datasets.formats.Table, filepath: 08_reporting/leaderboard.csv, show: Leaderboard}
front: {type: followlab.workflow.datasets.formats.Json, filepath: 04_feature/front.json}
surface: {type: followlab.workflow.datasets.formats.Json, filepath: 06_models/surface.json}
report: {type: followlab.workflow.datasets.formats.Text, filepath: 08_reporting/report.html, show: Report}

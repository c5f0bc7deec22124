from functools import partial, update_wrapper

from kedro.pipeline import Node, Pipeline

from followlab.workflow import accepts_unavailable
from toy import nodes


def model(name):
    train = update_wrapper(partial(nodes.train, learner=f"toy.{name}:learn"), nodes.train)
    inputs = ["events", f"{name}.borrowed", f"params:{name}", "params:seed"]
    return [
        Node(train, inputs, f"{name}.drivers", name="train", namespace=name),
        Node(nodes.score, f"{name}.drivers", f"{name}.scores", name="score", namespace=name),
    ]


def register_pipelines():
    graph = Pipeline(
        [
            Node(nodes.ingest, "raw", "tracks", name="ingest"),
            Node(nodes.extract, "tracks", "events", name="extract"),
            *model("idm"),
            *model("lstm"),
            Node(nodes.compare, ["idm.scores", "lstm.scores"], "leaderboard", name="compare"),
            Node(nodes.find_front, ["events", "params:pairs"], "front", name="front"),
            Node(nodes.fit_surface, "front", "surface", name="surface"),
            Node(
                accepts_unavailable(nodes.report),
                ["leaderboard", "surface", "params:title"],
                "report",
                name="report",
                tags="pages",
            ),
        ]
    )
    return {
        "__default__": graph,
        "train_idm": graph.to_nodes("idm.score"),
        "pareto": graph.to_nodes("surface"),
    }

"""How far the findings can be trusted. Each caveat is computed from the tables."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from followlab.report.legend import Legend
from followlab.report.text.findings import Finding
from followlab.report.text.vocabulary import GROUPS, by_group, counted, listed, main_group, number
from followlab.scoring.intervals import FEWEST_DRIVERS

LARGE_REPLAY_SHARE = 0.1  # of the best model's error


def caveats(results: Mapping[str, Any], legend: Legend, simulated: bool, few_drivers: int) -> list[Finding]:
    found = [("The data is simulated.", "Nothing here is evidence about real drivers.")] if simulated else []
    if isinstance(leaders := results["leader_comparison"], pd.DataFrame):
        observed = [("The comparison of leaders is no experiment.", leaders["note"].iloc[0])]
    else:
        observed = []
    if not isinstance(board := results["leaderboard"], pd.DataFrame):
        return found + observed
    board = board.assign(model=[legend[model].label for model in board["model"]])
    main = main_group(board)
    replay = results["quality"].set_index("measure")["value"]["replay error, m²"]
    return [
        *found,
        _replay(replay, LARGE_REPLAY_SHARE * main["mse_gap"].iloc[0]),
        *_few_drivers(board, few_drivers),
        *_luck_of_training(main),
        _crashes(board),
        *_unequal_training(board),
        *_protocol(main),
        *observed,
    ]


def _replay(error: float, limit: float) -> Finding:
    size = number(error) if error >= 0.001 else "less than 0.001"
    backing = f"Replaying the recorded speeds gives a gap MSE of {size} m², the floor under every score."
    if error > limit:
        return "The source's speeds and gaps disagree, so small differences mean little.", backing
    return "The source's speeds and gaps agree.", backing


def _few_drivers(board: pd.DataFrame, few: int) -> Iterator[Finding]:
    drivers = {group: own["drivers"].iloc[0] for group, own in by_group(board).items()}

    def between(low: int, high: int) -> str:
        return listed([f"{n} ({GROUPS[group].lower()})" for group, n in drivers.items() if low <= n < high])

    def whose(limit: int) -> str:
        return " of a style" if max(drivers.values()) >= limit else ""

    remedy = "folds=5 scores the other drivers too."
    if counts := between(0, FEWEST_DRIVERS):
        yield (
            f"There are too few test drivers{whose(FEWEST_DRIVERS)} for intervals.",
            f"They take {FEWEST_DRIVERS}, and there are {counts}. {remedy}",
        )
    if counts := between(FEWEST_DRIVERS, few):
        yield (
            f"There are few test drivers{whose(few)}.",
            f"With {counts}, only a large lead can be told from chance. {remedy}",
        )


def _luck_of_training(main: pd.DataFrame) -> Iterator[Finding]:
    first_two = main[:2]
    if main["seeds"].iloc[0] == 1:
        yield (
            "Each model was trained once.",
            "The intervals cover the choice of test drivers, not the luck of training; seeds=5 adds that.",
        )
    elif (spread := first_two["mse_gap_sd"].max()) > first_two["mse_gap"].diff().max():
        yield (
            "Another seed could change the winner.",
            f"{_names(first_two)} differ by less than the sd over seeds, {number(spread)} m².",
        )


def _crashes(board: pd.DataFrame) -> Finding:
    if not board["crashes"].any():
        return "No model crashes on a test event.", ""
    main = main_group(board)
    counts = [f"{row.model} in {number(row.crashes)}" for row in main.itertuples() if row.crashes]
    mean = ", as means over seeds" if main["seeds"].iloc[0] > 1 else ""
    sentences = [f"Of {counted(main['events'].iloc[0], 'event')}{mean}: {listed(counts)}."] if counts else []
    if per_style := _names(board.drop(main.index).query("crashes > 0")):
        sentences.append(f"When trained on one style: {per_style}.")
    return "Some models crash on test events.", " ".join(sentences)


def _unequal_training(board: pd.DataFrame) -> Iterator[Finding]:
    least = board.groupby("group")["training_events"].transform("min")
    more = board.assign(least=least).query("training_events > least")
    counts = [
        f"{listed([number(count) for count in own['training_events'].unique()])} against "
        f"{number(own['least'].iloc[0])} ({GROUPS[group].lower()})"
        for group, own in by_group(more).items()
    ]
    if counts:
        yield (
            f"{_names(more)} had extra training events.",
            f"{listed(counts)}, so a lead there need not come from the method alone.",
        )


def _names(rows: pd.DataFrame) -> str:
    return listed(list(rows["model"].unique()))


def _protocol(main: pd.DataFrame) -> Iterator[Finding]:
    first = main.iloc[0]
    if first["warmup_s"]:
        yield (
            f"Each model first watches {first['warmup_s']:g} s of the real follower.",
            "Such scores cannot be set beside the papers', which have no warm-up.",
        )
    if elsewhere := sorted(set(main["trained_on"]) - {first["data"]}):
        yield "The models were trained on other data.", f"They come from {listed(elsewhere)}."
    if first["group"] != "all":
        yield (
            "These scores are for one style.",
            "A style label knows the whole event, so they are not predictive.",
        )
    if broken := _names(main[main["mse_gap"].isna()]):
        yield f"{broken} could not be scored.", "The simulated gap was not a number."

"""Two runs' scores side by side, paired by test event."""

import pandas as pd

from followlab.core.errors import InputError
from followlab.scoring.differences import COMPARED, ENDS
from followlab.scoring.leaderboard import score_tables


def paired_scores(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """From two tables of per-event scores, a row for each model and group that both have.

    With no model in common, each new one stands against each old one. The intervals are simultaneous.
    """
    olds, news = (
        dict(list(side.groupby(["model", "group"], observed=True, sort=False))) for side in (old, new)
    )
    same_models = not set(old["model"]).isdisjoint(new["model"])
    labels: list[dict[str, str]] = []
    tables = []
    for (model, group), after in news.items():
        for (earlier, its_group), before in olds.items():
            shared = set(after["event"]) & set(before["event"])
            if its_group == group and shared and (model == earlier or not same_models):
                tables += [
                    side[side["event"].isin(shared)].assign(model=name, group=str(len(labels)))
                    for name, side in (("old", before), ("new", after))
                ]
                labels.append(
                    {"model": model if same_models else f"{model} against {earlier}", "group": group}
                )
    if not labels:
        raise InputError("The runs have no test event in common, so their scores cannot be paired.")

    scores, differences = score_tables(pd.concat(tables, ignore_index=True))
    scores, rows = scores.set_index(["group", "model"]), []
    for place, pair in sorted((int(pair["group"]), pair) for pair in differences.to_dict("records")):
        row = labels[place] | scores.loc[(str(place), "new"), ["events", "drivers"]].to_dict()
        for name in COMPARED:
            row |= {f"{name}_{side}": scores.loc[(str(place), side), name] for side in ("old", "new")}
            value, low, high = (pair[f"{name}_difference{end}"] for end in ENDS)
            limits = (value, low, high) if pair["model"] == "new" else (0 - value, -high, -low)
            row |= {f"{name}_difference{end}": limit for end, limit in zip(ENDS, limits, strict=True)}
        rows.append(row | {"real": pair["real"]})
    return pd.DataFrame(rows).astype({"events": int, "drivers": int})

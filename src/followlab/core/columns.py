"""Text columns as categories, and runs of equal rows."""

import numpy as np
import pandas as pd

IDENTITY = ["model", "group", "seed"]  # the columns that tell trained models apart
DRIVER_NAME = "{model}-{group}-seed{seed}"


def constant(value: str, rows: int) -> pd.Categorical:
    """A text column of one value, at a byte a row."""
    return pd.Categorical.from_codes(np.zeros(rows, np.int8), [value])


def labelled(table: pd.DataFrame, label: str) -> pd.DataFrame:
    """The table with the data's label as its first column."""
    return table.assign(data=label)[["data", *table.columns]].reset_index(drop=True)


def starts_of(*keys: np.ndarray) -> np.ndarray:
    """Where each run of equal keys starts, and lastly the number of rows."""
    rows = len(keys[0])
    new = np.zeros(rows + 1, bool)
    new[[0, rows]] = True
    for key in keys:
        new[1:rows] |= key[1:] != key[:-1]
    return np.flatnonzero(new)


def ranges(lengths: np.ndarray, firsts: np.ndarray | int = 0) -> np.ndarray:
    """Runs of consecutive integers, end to end."""
    return np.arange(lengths.sum()) + np.repeat(firsts + lengths - np.cumsum(lengths), lengths)


def filled_within(column: pd.Series, groups: pd.Series | np.ndarray) -> pd.Series:
    """A blank takes the last value before it in its group, or else the first after it."""
    return column.groupby(groups).ffill().groupby(groups).bfill()


def codes(column: pd.Series) -> np.ndarray:
    """A text column as integers; -1 where it is missing."""
    return column.astype("category").array.codes


def join_tables(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Stack partitions, keeping text columns as categories; plain `concat` would spell out every cell."""
    text = {name for table in tables for name in table.select_dtypes("category")}
    dtypes = {}
    for name in text:
        values = [
            table[name].astype("category").cat.categories.astype(str) for table in tables if name in table
        ]
        dtypes[name] = pd.CategoricalDtype(values[0].append(values[1:]).unique().sort_values())
    shared = [table.astype({name: dtypes[name] for name in text if name in table}) for table in tables]
    return pd.concat(shared, ignore_index=True).astype(dtypes)


def as_text(column: pd.Series) -> pd.Categorical:
    """Ids as sorted text categories. 7, 7.0 and "7" are one id."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        found, values = column.array.codes, column.cat.categories
    else:
        found, values = pd.factorize(column)
    names = [str(int(v)) if isinstance(v, float) and v.is_integer() else str(v) for v in values.tolist()]
    rank, categories = pd.factorize(pd.Index(names, dtype="str"), sort=True)
    return pd.Categorical.from_codes(np.append(rank, -1).astype(np.int32)[found], categories, validate=False)


def commonest(labels: pd.Series, most: int) -> list[str]:
    """The most frequent labels, commonest first."""
    counts = labels.value_counts(sort=False).sort_values(ascending=False, kind="stable")
    return [str(label) for label in counts[counts > 0].index[:most]]


def without_unused(table: pd.DataFrame) -> pd.DataFrame:
    """The table, less the categories that none of its rows has."""
    text = table.select_dtypes("category")
    return table.assign(**{name: column.cat.remove_unused_categories() for name, column in text.items()})

"""Measures with a `by`. Each is stored as a series or a result for every group."""

import pandas as pd

from .tables import Schema

# The columns that stand beside a measure's keys in a frame.
OTHER_COLUMNS = {"run", "point", "turn", "time", "date", "value"}


def read_groups(schema: Schema, of_series: bool) -> dict[str, pd.DataFrame]:
    """For each measure, its groups: a row for each stored name, and a column for each key."""
    if "groups" not in schema:
        return {}
    rows = schema["groups"][schema["groups"]["is_series"] == of_series]
    return {str(measure): label_table(own) for measure, own in rows.groupby("measure", sort=False)}


def label_table(rows: pd.DataFrame) -> pd.DataFrame:
    """The labels are categoricals in the scenario's order, so that they sort and plot in it."""
    columns = {
        f"by_{key}" if key in OTHER_COLUMNS else key:
            pd.Categorical(own["label"], own["label"].unique(), ordered=True)
        for key, own in rows.groupby("by", sort=False)}
    return pd.DataFrame(columns, index=rows["name"].unique())


def stack_groups(groups: pd.DataFrame, frames: list[pd.DataFrame]) -> pd.DataFrame:
    """Joins a frame for each group into one, by run, with the groups' labels before `value`."""
    stacked = pd.concat(frames, ignore_index=True)
    labels = groups.loc[groups.index.repeat([len(frame) for frame in frames])]
    for key in groups:
        stacked.insert(stacked.columns.get_loc("value"), key, labels[key].array)
    order = [column for column in ("run", "turn") if column in stacked]
    return stacked.sort_values(order, kind="stable", ignore_index=True)

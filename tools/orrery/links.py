"""A network's links at the close of a turn, rebuilt from the log's rows."""

from typing import Any, Callable

import numpy as np
import pandas as pd

from .labels import enum_labels
from .tables import Schema

ENDS = ["source", "target"]


def with_ends(rows: pd.DataFrame, directed: bool) -> pd.DataFrame:
    """An undirected link may be changed from either end, so its lower id is taken as its source."""
    ends = rows[["entity", "other"]].to_numpy()
    source, target = (ends if directed else np.sort(ends)).T
    return rows.reset_index().assign(source=source, target=target)


def field_column(links: pd.DataFrame, changes: pd.DataFrame, kind: str) -> Any:
    """Each link's latest value, unless that was set before the link was last made."""
    latest = changes.drop_duplicates(ENDS, keep="last").merge(
        links[[*ENDS, "row"]].reset_index(names="link"), on=ENDS, suffixes=("", "_made"))
    latest = latest[latest["row"] > latest["row_made"]]
    column = np.zeros(len(links), {"float": np.float64, "bool": np.bool_}.get(kind, np.int64))
    column[latest["link"]] = latest["real" if kind == "float" else "value"]
    return column


def rebuild_links(schema: Schema, number: int, log: Callable[..., pd.DataFrame]) -> pd.DataFrame:
    """The network must be one that changes. `log` selects rows of one run, up to the turn that is
    wanted."""
    network = schema["networks"].loc[number]
    name = network["name"]
    machines = {end: schema["machines"]["name"][network[end]] for end in ENDS}
    rows = with_ends(log(kind=["link", "unlink", "link_field"], machine=machines["source"]),
                     network["directed"])
    links = rows[rows["name"] == name].drop_duplicates(ENDS, keep="last")
    links = links[links["kind"] == "link"]
    for end, machine in machines.items():
        links = links[~links[end].isin(log(kind="drop", machine=machine)["entity"])]
    links = links.sort_values(ENDS, ignore_index=True)
    fields = schema["link_fields"][schema["link_fields"]["network"] == number]
    columns = {field: field_column(links, rows[rows["name"] == f"{name}.{field}"], kind)
               for field, kind in zip(fields["name"], fields["type"])}
    for field, enum in fields[fields["type"] == "enum"][["name", "target"]].to_numpy():
        columns[field] = pd.Categorical.from_codes(columns[field], enum_labels(schema, enum),
                                                   ordered=True)
    return pd.concat([links[ENDS], pd.DataFrame(columns, links.index)], axis=1)

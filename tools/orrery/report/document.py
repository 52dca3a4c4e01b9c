"""What the pages of a sweep and of a study share: the frame, facts, and tables of numbers."""

from importlib import resources

import pandas as pd

from .design import Design
from .markup import Html, folded, join, table, tag, void
from .text import estimate, number, setting

MOST_ROWS = 200
OPEN_ROWS = 12  # a longer table starts folded
MOST_INPUT_BYTES = 20_000
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def document(name: str, *sections: Html) -> str:
    sheet = resources.files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    head = tag("head", void("meta", charset="utf-8"),
               void("meta", name="viewport", content="width=device-width, initial-scale=1"),
               void("meta", http_equiv="Content-Security-Policy", content=POLICY),
               tag("title", f"{name} · Orrery report"),
               tag("style", Html(sheet)))
    body = tag("body", *sections)
    return f"<!DOCTYPE html>\n{tag('html', head, body, lang='en')}\n"


def section(title: str, *content: str) -> Html:
    return tag("section", tag("h2", title), *content)


def fact_list(facts: dict[str, str]) -> Html:
    """Those that are empty are left out."""
    return tag("dl", *(join([tag("dt", key), tag("dd", value)])
                       for key, value in facts.items() if value))


def fixed_params(params: pd.DataFrame) -> str:
    """Those of the columns that have one value throughout."""
    return ", ".join(f"{name} = {setting(values.iloc[0], 15)}"
                     for name, values in params.items() if values.nunique(dropna=False) == 1)


def show_input(name: str, content: bytes) -> Html:
    cut = f"\n… and {len(content) - MOST_INPUT_BYTES:,} more bytes"
    text = content[:MOST_INPUT_BYTES].decode("utf-8-sig", errors="replace")
    return folded(name, tag("pre", text + (cut if len(content) > MOST_INPUT_BYTES else "")))


def estimate_rows(design: Design, points: pd.DataFrame, results: list[str],
                  suffixes: tuple[str, str]) -> list[list[str]]:
    """For each point: its params, its number of runs, and each result with its interval."""
    shown = points.head(MOST_ROWS).drop(columns=design.params).merge(
        design.points[["point", *design.params]], on="point")
    return [[*(design.text(name, point[name]) for name in design.params),
             number(point["replicates_ok"]),
             *(estimate(*(point[f"{name}_{suffix}"] for suffix in suffixes)) for name in results)]
            for point in shown.to_dict("records")]


def number_table(title: str, header: list[str], rows: list[list[str]], total: int,
                 file: str = "") -> Html:
    """`rows` are the first MOST_ROWS of the `total` that the `file` has."""
    if len(rows) < total:
        title += f": the first {len(rows)} of {total:,}" + f" ({file} has all)" * bool(file)
    if len(rows) <= OPEN_ROWS < len(header):  # A page has more room below than beside.
        header, *rows = (list(column) for column in zip(header, *rows))
    numbers = table(header, rows, "numbers")
    if len(rows) > OPEN_ROWS:
        return folded(title, numbers)
    return join([tag("p", title, class_="aside"), numbers])

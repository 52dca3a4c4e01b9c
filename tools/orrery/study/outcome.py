"""What a method found."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class Outcome:
    table: pd.DataFrame  # for the plan's output
    other_tables: dict[str, pd.DataFrame]  # by file name
    summary: pd.DataFrame  # for the screen
    caption: str

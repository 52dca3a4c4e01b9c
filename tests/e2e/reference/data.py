"""Enums and tables, from docs/reference/tables.md."""

import csv
from types import SimpleNamespace

import numpy


class Label(int):
    """An enum's value. It indexes as its position, and equals its own text."""

    def __eq__(self, other):
        return self.text == other if isinstance(other, str) else int(self) == other

    def __ne__(self, other):
        return not self == other

    __hash__ = int.__hash__


class Enum(list):
    def __init__(self, texts):
        super().__init__(map(Label, range(len(texts))))
        for label, text in zip(self, texts):
            label.text = text

    def __getitem__(self, key):
        return next(label for label in self if label == key)

    __getattr__ = __getitem__


class Matrix(list):
    def __getitem__(self, index):
        return self[index[0]][index[1]] if isinstance(index, tuple) else super().__getitem__(index)


class KeyedTable:
    def __init__(self, spec, enums):
        self.key, self.between, self.columns = spec["key"], spec.get("between"), spec["columns"]
        readers = {"int": int, "float": float,
                   **{name: enum.__getitem__ for name, enum in enums.items()}}
        with open(spec["from"]) as file:
            self.rows = [{name: readers[kind](row[name]) for name, kind in self.columns.items()}
                         for row in csv.DictReader(file)]

    def __iter__(self):
        return (SimpleNamespace(**row) for row in self.rows)

    def __getitem__(self, key):
        if not self.between:
            return next((row for row in self if getattr(row, self.key) == key), None)
        row = dict([self.rows[0], *(row for row in self.rows if row[self.key] <= key)][-1])
        for name, kind in self.columns.items():
            if kind == "float" and self.between == "linear":
                row[name] = float(numpy.interp(key, self.column(self.key), self.column(name)))
        return SimpleNamespace(**row)

    def column(self, name):
        return [row[name] for row in self.rows]


def load_table(spec, enums, evaluate):
    if isinstance(spec, dict):
        return KeyedTable(spec, enums)
    return Matrix(load_table(cell, enums, evaluate) if isinstance(cell, list) else evaluate(cell)
                  for cell in spec)

"""Verdicts on the user's own rows, with their ids in front, as CSV or JSON."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from wekapriori.base.arrays import Array, factorize
from wekapriori.base.conditions import value_of
from wekapriori.base.data import Column, Nominal, written
from wekapriori.write.formats import csv_cell
from wekapriori.write.sheet import lines

Field = tuple[Sequence[Any], Array]  # the distinct values, and each record's choice of them


def records(
    carried: Sequence[Column], rows: Array, n_rows: int, fields: Mapping[str, Field], format: str
) -> Iterator[str]:
    """A record for each of `rows`, which are positions in the carried columns."""
    every: dict[str, Field] = {}
    for column in carried:
        name = column.attribute.name
        while name in fields or name in every:
            name = f"input_{name}"
        every[name] = _texts(column, column.dense(n_rows).take(rows))
    every |= fields

    pieces = []
    for at, (name, (values, choice)) in enumerate(every.items()):
        if format == "json":
            opening = (", " if at else ",\n{") + f"{_json(name)}: "
            texts = [opening + _json(value) for value in values]
        else:
            texts = ["," * bool(at) + _csv(value) for value in values]
        pieces.append((np.array(texts, object), choice))
    end = "}" if format == "json" else "\n"
    body = lines(len(rows), lambda at: [*((texts, own[at]) for texts, own in pieces), end])
    if format == "json":
        yield "[" + next(body, "").removeprefix(",")
    else:
        yield ",".join(map(csv_cell, every)) + "\n"
    yield from body
    yield "\n]\n" if format == "json" else ""


def _texts(column: Column, cells: Array) -> Field:
    if isinstance(column.attribute, Nominal):
        return [*column.attribute.labels, None], cells
    values, choice = factorize(cells)
    return [written(value, column.attribute.form) or None for value in values.tolist()], choice


_json = json.JSONEncoder(ensure_ascii=False).encode


def _csv(value: object) -> str:
    if isinstance(value, list):
        return csv_cell("; ".join(value))
    if isinstance(value, str):  # a negative number is no formula, and must stay a number
        return (
            value if value[:1] == "-" and value_of(value, "number") is not None else csv_cell(value)
        )
    return "" if value is None else repr(value)

"""Records as CSV or JSON, from whole columns."""

import json
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain

import numpy as np

from wekapriori.base.arrays import Array, Coded, factorize
from wekapriori.base.conditions import value_of, written
from wekapriori.base.data import Column, Nominal
from wekapriori.base.store import ItemsetStore
from wekapriori.write.listing import Piece, formatted, lines

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


# A field is coded, or has the ids of itemsets, or is worked out for a slice of records at a time.
Field = Coded | tuple[ItemsetStore, Array] | Callable[[slice], Array]


def records(size: int, fields: Mapping[str, Field], format: str) -> Iterator[str]:
    """CSV under a header, or a JSON list with one record to a line.

    >>> print(*records(2, {"n": Coded([7, None], np.array([0, 1]))}, "json"), sep="")
    [
    {"n": 7},
    {"n": null}
    ]
    """
    is_json = format == "json"
    if is_json:
        openings = [(", " if at else ",\n{") + f"{_json(name)}: " for at, name in enumerate(fields)]
    else:
        openings = ["," * bool(at) for at in range(len(fields))]
    columns = [_pieces(*each, is_json) for each in zip(fields.values(), openings)]
    end = "}" if is_json else "\n"
    body = lines(size, lambda at: [*chain(*(column(at) for column in columns)), end])
    if is_json:
        yield "[" + next(body, "").removeprefix(",")
    else:
        yield ",".join(map(csv_cell, fields)) + "\n"
    yield from body
    yield "\n]\n" if is_json else ""


def with_input_columns(
    columns: Sequence[Column], n_rows: int, rows: Array, fields: Mapping[str, Field]
) -> dict[str, Field]:
    """The fields after some of the user's columns, such as ids. `rows` has each record's row."""
    carried: dict[str, Field] = {}
    for column in columns:
        attribute, cells = column.attribute, column.dense(n_rows).take(rows)
        name = attribute.name
        while name in fields or name in carried:
            name = f"input_{name}"
        if isinstance(attribute, Nominal):
            carried[name] = Coded([*attribute.labels, None], cells)
        else:
            numbers, choice = factorize(cells)
            texts = [written(number, attribute.form) or None for number in numbers.tolist()]
            carried[name] = Coded(texts, choice)
    return {**carried, **fields}


def _pieces(field: Field, opening: str, is_json: bool) -> Callable[[slice], list[Piece]]:
    encode = partial(_json_value if is_json else _csv_value, opening)
    if isinstance(field, Coded):
        texts, choice = np.array(list(map(encode, field.values)), object), field.codes
        return lambda at: [(texts, choice[at])]
    if callable(field):
        return lambda at: [formatted(field(at), encode)]
    store, ids = field
    if is_json:
        quoted = list(map(_json, store.items.names))
        return lambda at: [f"{opening}[", store.build(ids[at], quoted, ", ".join), "]"]
    before: list[Piece] = [opening] if opening else []
    return lambda at: [*before, store.build(ids[at], store.items.names, _csv_itemset)]


_json = json.JSONEncoder(ensure_ascii=False).encode


def _json_value(opening: str, value: object) -> str:
    """JSON has no infinity or NaN, so null stands for those."""
    if isinstance(value, float):
        return opening + (repr(value) if math.isfinite(value) else "null")
    return opening + (repr(value) if type(value) is int else _json(value))


def _csv_value(opening: str, value: object) -> str:
    if isinstance(value, float | int):
        return opening if value != value else f"{opening}{value!r}"
    text = "; ".join(value) if isinstance(value, list) else str(value or "")
    is_negative_number = text[:1] == "-" and value_of(text, "number") is not None  # no formula
    return opening + (text if is_negative_number else csv_cell(text))


def _csv_itemset(items: Iterable[str]) -> str:
    return csv_cell(", ".join(items))


def csv_cell(cell: str) -> str:
    """A cell that a spreadsheet takes as text, never as a formula.

    >>> print(*map(csv_cell, ["milk", "=SUM(A1)", 'a, 6" roll']))
    milk '=SUM(A1) "a, 6"" roll"
    """
    if cell.lstrip(" ").startswith(_FORMULA_STARTS):
        cell = "'" + cell
    if "," in cell or '"' in cell or "\n" in cell or "\r" in cell or ";" in cell:
        return '"' + cell.replace('"', '""') + '"'
    return cell

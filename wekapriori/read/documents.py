"""JSON and JSON Lines, as the Python values that `objects` reads."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, cast

from wekapriori.base import budget
from wekapriori.base.data import Baskets
from wekapriori.base.errors import InputError, LineError, shown
from wekapriori.read.objects import Arrays, ColumnSegment, open_rows
from wekapriori.read.request import Request
from wekapriori.read.text.chunks import Chunk

_BYTES_PER_CHARACTER = 12


def read_json(chunks: Iterable[Chunk], request: Request) -> ColumnSegment | Baskets:
    pieces, reserved = [], budget.Reservation("data")
    for chunk in chunks:
        reserved.grow(_BYTES_PER_CHARACTER * len(chunk.encoded()))
        pieces.append(chunk.text)
    documents = list(_documents("".join(pieces)))
    whole = documents[0] if len(documents) == 1 else documents
    if isinstance(whole, dict):
        return _from_object(whole, request)
    is_one_line = not isinstance(whole, list) or not any(isinstance(v, list | dict) for v in whole)
    return open_rows(documents if is_one_line else whole, request)


def _documents(text: str) -> Iterator[Any]:
    """The one value of JSON, or each of JSON Lines."""
    decoder, blanks, end = json.JSONDecoder(), re.compile(r"\s*"), 0
    try:
        while (start := cast(re.Match[str], blanks.match(text, end)).end()) < len(text):
            document, end = decoder.raw_decode(text, start)
            yield document
    except json.JSONDecodeError as error:
        near = shown(text[error.pos : error.pos + 30].partition("\n")[0])
        raise LineError(error.lineno, f"this is no JSON ({error.msg}), at {near}") from None
    except (RecursionError, ValueError):
        raise InputError("the JSON is nested too deeply, or a number is too long") from None


def _from_object(whole: dict[str, Any], request: Request) -> ColumnSegment | Baskets:
    """Rows inside a wrapper, a frame as pandas writes it, baskets by their ids, or one record."""
    values, names, rows = list(whole.values()), whole.get("columns"), whole.get("data")
    if isinstance(names, list) and _are_all(rows, list) and {*map(len, rows or ())} == {len(names)}:
        return Arrays.of_rows(names, rows or ())
    if len(wrapped := [value for value in values if _are_all(value, list | dict)]) == 1:
        return open_rows(wrapped[0], request)
    if _are_all(values, dict) and all(map(str.isdecimal, values[0])):  # each column by its index
        index = dict.fromkeys(chain.from_iterable(values))
        by_row = [[column.get(key) for column in values] for key in index]
        return Arrays.of_rows(list(whole), by_row)
    if len(values) > 1 and _are_all(values, list):
        return _from_named_lists(whole, request)
    return open_rows(values if _are_all(values, dict) else [whole], request)


def _from_named_lists(whole: dict[str, list[Any]], request: Request) -> Arrays:
    lengths = set(map(len, whole.values()))
    if len(lengths) > 1 or request.options.layout == "baskets":
        return Arrays.of_rows(["id", "items"], list(whole.items()))
    if not (request.names_a_layout or request.needs_table or min(lengths) > 2 * len(whole)):
        raise InputError(
            "the lists may be baskets or columns; give `layout='baskets'` or `layout='table'`"
        )
    return Arrays.of_rows(list(whole), list(zip(*whole.values())))


def _are_all(values: object, kind: Any) -> bool:
    return isinstance(values, list) and bool(values) and all(isinstance(v, kind) for v in values)

"""The steps of reading, in order, and the one line that tells the user how it went."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from wekapriori.base.conditions import Condition
from wekapriori.base.data import Baskets, Data, Table, column_about
from wekapriori.base.errors import InputError, how_many, shown
from wekapriori.base.names import as_list
from wekapriori.base.schema import Shape
from wekapriori.options import ReadOptions
from wekapriori.read import sources
from wekapriori.read.build import Builder
from wekapriori.read.decide import conditions_for, decide, ignored_items
from wekapriori.read.narrow import narrowed_baskets
from wekapriori.read.opening import Opening, find_opening
from wekapriori.read.parts import Parts
from wekapriori.read.reader import Read, read_grid
from wekapriori.read.request import Request, listed


class Origin(NamedTuple):
    """The cells that `load` made baskets of. A later job can read them otherwise, in memory."""

    read: Read
    opening: Opening
    options: ReadOptions
    layout: Shape

    def serves_better(self, request: Request) -> bool:
        """Whether a job needs more than the baskets hold: their zeros, or other columns."""
        if request.like or self.options.layout:
            return False
        if request.needs_table or request.names_a_layout:
            return True
        names = self.read.grid.names
        if self.layout == "onehot":
            return request.keeps_zeros or request.speaks_of_values(names)
        return bool(request.columns_spoken_of(names))

    def with_options(self, request: Request) -> Request:
        """Its options, and the job's too."""
        mine, given = self.options.given(ReadOptions), request.options.given(ReadOptions)
        names = self.read.grid.names
        where = as_list(mine.get("where")) + as_list(given.get("where"))
        ignore = listed(mine.get("ignore"), names) + listed(given.get("ignore"), names)
        both = mine | {name: value for name, value in given.items() if value is not None}
        both |= {"where": where or None, "ignore": ignore or None}
        return request._replace(options=ReadOptions(**both))


def read_parts(source: Any, parts: Parts, request: Request) -> Data:
    first = next(parts.peek())[1]
    if isinstance(first, Baskets) and len(parts.origins) == 1:
        if not first.origin:
            return _from_baskets(first, request)
        origin: Origin = first.origin
        data = _from_grid(origin.read, origin.opening, origin.with_options(request), "")
        return replace(data, name=first.name)
    opening = find_opening(parts, request)
    read = read_grid(parts, opening, request)
    with sources.naming(source if len(parts.origins) == 1 else None):
        data = _from_grid(read, opening, request, sources.suffix_of(parts.origins[0]))
    if not isinstance(first, Table):
        stem = os.path.basename(sources.file_name(source).rstrip("/")).partition(".")[0]
        return replace(data, name=stem or "data")
    if first is not source or not isinstance(data, Table):
        return replace(data, name=first.name)
    schema = replace(
        first.schema,
        conditions=first.schema.conditions + data.schema.conditions,
        ignored_items=first.schema.ignored_items + data.schema.ignored_items,
        customer=data.schema.customer or first.schema.customer,
        value=data.schema.value,
        count_column=data.schema.count_column,
    )
    return replace(data, name=first.name, schema=schema)


def _from_grid(read: Read, opening: Opening, request: Request, suffix: str) -> Data:
    if request.options.join is not None:
        read = _joined(read, request)
    schema, notes = decide(read, opening, request)
    builder = Builder(read, schema, request)
    data = builder.build()
    notes = [*read.notes, *notes, *return_notes(builder.n_returns), *builder.notes]
    notes += spelling_notes(builder.recoder.respelt)
    noun = "lines" if schema.layout == "log" else "rows"
    notes += _saved_condition_notes(builder.n_left_out, request, noun)
    is_basket_file = schema.layout == "slots" and suffix in sources.BASKET_SUFFIXES
    is_usual = is_basket_file or schema.layout == "table"
    is_typed = all(read.grid.kind(at) for at, c in enumerate(schema.columns) if c.role == "mined")
    if notes or not (is_usual or request.names_a_layout or schema.is_declared or is_typed):
        is_partial = request.needed is not None and isinstance(data, Table)  # of its columns
        said = f"read a table of {len(data):,} rows" if is_partial else summary(data)
        data = replace(data, notices=(notice(said, notes),))
    if isinstance(data, Baskets) and request.keeps_origin and schema.layout != "slots":
        read.grid.detach()
        options = ReadOptions(**request.options.given(ReadOptions)).replace(join=None, on=None)
        return replace(data, origin=Origin(read, opening, options, schema.layout))
    return data


def _joined(read: Read, request: Request) -> Read:
    from wekapriori.read.lookup import lookups_for

    if not read.grid.heading:
        raise InputError("`join` needs data with named columns, such as a log")
    for lookup in lookups_for(request, read.grid.names):
        read = lookup.joined(read)
        notes = lookup.notes(read.n_not_found[-1], read.filled.n_rows)
        read = read._replace(notes=[*read.notes, *notes])
    return read


def _from_baskets(baskets: Baskets, request: Request) -> Baskets:
    options, before = request.options, baskets.schema
    if request.names_columns:
        raise InputError("these are baskets already, which have no columns to name")
    ignored = ignored_items(request, listed(options.ignore, baskets.names))
    tested = tuple(conditions_for(request, (), "slots", has_header=False))
    missing = tuple(listed(options.missing))
    schema = replace(before, conditions=tested, ignored_items=ignored + missing, is_declared=True)
    n_left_out: dict[Condition, int] = {}
    baskets = narrowed_baskets(baskets, schema, request, n_left_out, [])
    notes = _saved_condition_notes(n_left_out, request, "baskets")
    schema = replace(before, conditions=before.conditions + tested)
    schema = replace(schema, ignored_items=before.ignored_items + ignored)
    notices = (notice(summary(baskets), notes),) if notes else ()
    return replace(baskets, schema=schema, notices=notices)


def _saved_condition_notes(
    n_left_out: Mapping[Condition, int], request: Request, noun: str
) -> list[str]:
    """Each saved condition is named, applied or not, unless the user has replaced it."""
    notes, given = [], as_list(request.options.where)
    for condition in request.saved.conditions if request.saved else ():
        n = n_left_out.get(condition)
        outcome = "was not applied" if n is None else f"left out {n:,} {noun}"
        if not any(column_about(text, [condition.column]) for text in given):
            notes.append(f"the saved `where={str(condition)!r}` {outcome}")
    return notes


def return_notes(n_returns: Mapping[str, int]) -> list[str]:
    return [
        f"{n:,} rows with a negative {shown(name)} count as bought, "
        f"unless you give `where='{name}>0'`"
        for name, n in n_returns.items()
        if n
    ]


def spelling_notes(respelt: Mapping[str, str]) -> list[str]:
    more = f", and {len(respelt) - 1:,} more such spellings" * (len(respelt) > 1)
    return [f"read {shown(old)} as {shown(new)}{more}" for old, new in sorted(respelt.items())[:1]]


def notice(summary: str, notes: Iterable[str]) -> str:
    return "; ".join(dict.fromkeys([summary, *notes]))


def summary(data: Data) -> str:
    if isinstance(data, Baskets):
        return summary_of_baskets(len(data), np.count_nonzero(np.bincount(data.items)))
    return summary_of_table(len(data), len(set(data.names)))


def summary_of_baskets(n_rows: int, n_items: int | np.integer) -> str:
    return f"read {n_rows:,} baskets of {n_items:,} items"


def summary_of_table(n_rows: int, width: int) -> str:
    return f"read a table of {n_rows:,} rows and {how_many(width, 'column')}"

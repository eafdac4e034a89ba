"""Settle a grid's `Schema`: its layout and types, and what the options make of each column."""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from typing import Any

from wekapriori.base import conditions
from wekapriori.base.conditions import Condition
from wekapriori.base.errors import InputError, shown, some_of, unknown_name
from wekapriori.base.names import as_list, name_of
from wekapriori.base.schema import ColumnSchema, ColumnType, Schema, Shape
from wekapriori.read import grammar
from wekapriori.read.details import value_of_rows
from wekapriori.read.grid import Grid
from wekapriori.read.guess.counts import count_column
from wekapriori.read.guess.customers import named_customer
from wekapriori.read.guess.evidence import Evidence, Profile, Reading
from wekapriori.read.guess.hints import hints
from wekapriori.read.guess.layout import find_layout
from wekapriori.read.guess.logs import QUANTITY
from wekapriori.read.guess.types import Types
from wekapriori.read.opening import Opening
from wekapriori.read.reader import Read
from wekapriori.read.request import (
    Request,
    all_positions,
    columns_named,
    factors_in,
    listed,
    positions,
)
from wekapriori.read.text.delimited import EXERCISE, Dialect


def decide(read: Read, opening: Opening, request: Request) -> tuple[Schema, list[str]]:
    """The schema, and what the user should be told of it."""
    grid, options = read.filled, request.options
    if not grid.n_rows:
        raise InputError("there are no data rows")
    _check_lookup(grid.names, request)
    counts = count_column(Evidence(grid, request))
    evidence, reading = _layout_without_details(grid, opening, request, read.joined, counts)
    value = value_of_rows(request, grid.names)
    if reading.layout != "slots":
        grid.check_lengths(opening.separator)
    tested = conditions_for(request, grid.names, reading.layout, evidence.has_header)
    details = {*factors_in(value, grid.names), counts.title if counts else None}
    schema = Schema(
        layout=reading.layout,
        columns=_columns(evidence, reading, tested, opening, details),
        has_header=evidence.has_header,
        separator=opening.separator,
        further_headers=opening.header.further,
        has_totals=read.has_totals,
        encoding=options.encoding,
        sheet=options.sheet and str(options.sheet),
        item_names=None if options.item_names is None else (*listed(options.item_names),),
        missing=None if options.missing is None else (*listed(options.missing),),
        as_is=options.as_is,
        conditions=tuple(tested),
        ignored_items=_ignored_items(evidence, reading),
        on=read.on,
        joined=read.joined,
        value=value,
        count_column=counts.title if counts else None,
        has_levels=reading.has_levels,
        is_declared=grid.is_declared,
    )
    return schema, list(_notes(evidence, reading, schema))


def _check_lookup(names: Sequence[str], request: Request) -> None:
    """A saved file does not say where its second table is, so the user names that again."""
    saved = request.saved
    if saved is None or saved.on not in names:
        return
    tested = conditions_for(request, [*names, *saved.joined], saved.layout, True)
    needed = saved.named("mined") if saved.layout != "table" else request.needed or ()
    needed = [*needed, *saved.named("id"), *(c.column for c in tested if not request.every_row)]
    if lacking := [name for name in saved.joined if name in needed and name not in names]:
        raise InputError(f"{shown(lacking[0])} came from a second table; name it again with `join`")


def _layout_without_details(
    grid: Grid, opening: Opening, request: Request, joined: Sequence[str], counts: Profile | None
) -> tuple[Evidence, Reading]:
    """Customers, counts, amounts, labels and a second table's columns have no say in the layout."""
    names, spoken_of = grid.names, request.columns_spoken_of(grid.names)
    details = {*columns_named(request.details(names), names)}
    details = {at for at in details if names[at] not in spoken_of}
    details |= {counts.position} if counts else set()
    in_use = [*request.saved.named("mined"), *request.saved.named("id")] if request.saved else []
    added = {at for at, name in enumerate(names) if name in joined and name not in in_use}
    evidence, reading = _layout(grid, opening, request, details | added)
    customer = {*named_customer(request, names)} - {*evidence.ignored}
    if _is_a_log_for(reading, customer, evidence) or not (customer or added):
        found = evidence, reading
    else:
        aside = details | customer | (added if reading.layout != "table" else set())
        found = _layout(grid, opening, request, aside)
    if found[1].layout != "log" and (request.options.label or request.across):
        keyword = "label" if request.options.label else "across"
        raise InputError(f"`{keyword}` is for a log; name its columns with `basket` and `item`")
    if found[1].layout == "log" and counts:
        raise InputError("`count_column` is for a table or for baskets; this is a log")
    return found


def _is_a_log_for(reading: Reading, customer: set[int], evidence: Evidence) -> bool:
    """A customer's column may help to name the basket. Otherwise it has no say in the layout."""
    is_a_guessed_key = {*reading.ids} == customer and not evidence.request.names_a_layout
    return reading.layout == "log" and not (is_a_guessed_key and len(evidence.columns) > 2)


def _layout(
    grid: Grid, opening: Opening, request: Request, aside: Set[int] = frozenset()
) -> tuple[Evidence, Reading]:
    """The layout without the ignored columns. An item's name wins over a column's position."""
    names, dialect = grid.names, opening.dialect or Dialect(",")
    named = _ignored_by_name(grid, request) | aside
    evidence = Evidence(grid, request, opening.says_baskets, named)
    if dialect.is_spmf or dialect.separator == EXERCISE:
        n_ids = int(dialect.separator == EXERCISE)
        return evidence, Reading.of("slots", evidence.columns[n_ids:], evidence.columns[:n_ids])
    words = [w for w in listed(request.options.ignore, names) if {*positions(w, names)} - named]
    is_plain = opening.says_baskets and not grid.heading
    if words and (is_plain or not evidence.texts.isdisjoint(words)):
        words = _without_items(words, evidence, is_plain)
    ignored = named | {*all_positions(words, names)}
    if len(ignored) == len(names):
        raise InputError("`ignore` leaves no attributes")
    if ignored != named:
        evidence = Evidence(grid, request, opening.says_baskets, ignored)
    return evidence, find_layout(evidence)


def _ignored_by_name(grid: Grid, request: Request) -> set[int]:
    names = {*listed(request.options.ignore, grid.names)} if grid.heading else set()
    saved = request.saved
    if saved and saved.has_header == bool(grid.heading):
        names |= {*saved.named("ignored")} - {*(request.needed or ())}
    return {at for at, name in enumerate(grid.names) if name in names}


def _without_items(words: list[str], evidence: Evidence, is_plain: bool) -> list[str]:
    reading = find_layout(evidence)
    if reading.layout in ("table", "onehot"):
        return words
    items = {text for at in reading.mined for text in evidence.sampled(evidence.all_columns[at])}
    are_codes = is_plain and all(text.isdecimal() for text in items if text)
    return [word for word in words if word not in items and not (are_codes and word.isdecimal())]


def _ignored_items(evidence: Evidence, reading: Reading) -> tuple[str, ...]:
    request, names, ignore = evidence.request, evidence.grid.names, evidence.options.ignore
    columns = {*evidence.ignored}
    items = [word for word in listed(ignore, names) if columns.isdisjoint(positions(word, names))]
    for word in items if reading.layout in ("table", "onehot") and not request.like else ():
        if not (reading.layout == "table" and conditions.parse(word, names)):
            raise unknown_name("column", word, names)
    return ignored_items(request, items, may_hold_commas=reading.layout != "table")


def ignored_items(
    request: Request, words: list[str], may_hold_commas: bool = True
) -> tuple[str, ...]:
    ignore = request.options.ignore
    may_be_one = may_hold_commas and isinstance(ignore, str) and "," in ignore and words
    whole = [ignore] if may_be_one else []
    return (*words, *whole, *(request.saved.ignored_items if request.saved else ()))


def conditions_for(
    request: Request, names: Sequence[str], layout: Shape, has_header: bool
) -> list[Condition]:
    """Those of `where`, after the saved ones that still apply. An empty `where` drops those."""
    given = []
    for text in filter(None, map(name_of, as_list(request.options.where))):
        condition = conditions.parse(text, names)
        if not condition and (layout == "table" or (has_header and re.search("[<>=]", text))):
            raise unknown_name("column", conditions.subject_of(text), names)
        given.append(condition or Condition(text, ()))
    saved, replaced = request.saved, {condition.column for condition in given}
    if saved is None or (request.options.where is not None and not given):
        return given
    kept = [c for c in saved.conditions if c.column not in replaced and not _is_on_a_date(c)]
    if request.every_row:  # only lines may go, and never a basket or a row
        of_lines = {*saved.line_columns} & {*names} if layout == "log" else set()
        return [condition for condition in kept if condition.column in of_lines] + given
    return _testable(kept, names, must_be=layout == "table" or has_header) + given


def _testable(saved: list[Condition], names: Sequence[str], must_be: bool) -> list[Condition]:
    gone = [condition for condition in saved if condition.tests and condition.column not in names]
    if gone and must_be:
        raise InputError(
            f"the rules were found with `where={str(gone[0])!r}`, but the data has no column "
            f"{shown(gone[0].column)}; give `where=''` to count all rows"
        )
    return [condition for condition in saved if condition not in gone]


def _is_on_a_date(condition: Condition) -> bool:
    any_date = grammar.DATE | grammar.LOCAL_DATE
    return any(grammar.examine(text)[1] & any_date for _, text in condition.tests)


def _columns(
    evidence: Evidence,
    reading: Reading,
    tested: list[Condition],
    opening: Opening,
    details: Set[str | None],
) -> tuple[ColumnSchema, ...]:
    request, columns, is_table = evidence.request, evidence.all_columns, reading.layout == "table"
    role = dict.fromkeys(evidence.ignored, "ignored") | dict.fromkeys(reading.mined, "mined")
    role |= dict.fromkeys(reading.ids, "id")
    needed = None if request.needed is None else {*map(name_of, request.needed)}
    for column in columns if is_table and not evidence.grid.is_declared else ():
        is_unneeded = needed is not None and column.title not in needed
        is_nothing = evidence.has_header and not column.name and column.all_traits == grammar.BLANK
        if role.get(column.position) == "mined" and (is_unneeded or is_nothing):
            del role[column.position]
    if reading.layout == "slots" and not evidence.has_header:  # all further slots are alike
        last_other = max((at for at in range(len(columns)) if role.get(at) != "mined"), default=-1)
        columns = columns[: last_other + 2]

    def is_typed(column: Profile) -> bool:
        is_spare = reading.layout == "log" and column.position not in role
        is_quantity = is_spare and QUANTITY.fullmatch(column.words)
        is_tested = any(c.tests and c.column == column.title for c in tested)
        is_tested |= column.title in details
        return bool(is_quantity) or is_tested or (is_table and role.get(column.position) == "mined")

    typed = dict.fromkeys(filter(is_typed, columns))
    types = Types(evidence, list(typed), opening.dialect.separator if opening.dialect else None)
    of_items = _schema_of_items(evidence, reading)

    def schema(column: Profile) -> ColumnSchema:
        its_role: Any = role.get(column.position, "other")
        if column in typed and (is_table or its_role != "mined"):
            return replace(types.schema(column), role=its_role)
        if its_role == "mined":
            return replace(of_items, name=column.title)
        return ColumnSchema(column.title, its_role, missing=reading.missing * (its_role == "id"))

    return tuple(map(schema, columns))


def _schema_of_items(evidence: Evidence, reading: Reading) -> ColumnSchema:
    options = evidence.options
    is_code = not {*reading.mined}.isdisjoint(all_positions(options.nominal, evidence.grid.names))
    missing = listed(options.missing)
    if options.missing is None and not options.as_is and reading.layout != "onehot":
        missing = list(dict.fromkeys([*grammar.ERRORS, *reading.missing]))
    type: ColumnType = "code" if is_code else "label"
    return ColumnSchema("", "mined", type, missing=tuple(missing), separator=reading.separator)


def _notes(evidence: Evidence, reading: Reading, schema: Schema) -> Iterator[str]:
    options, names = evidence.options, evidence.grid.names
    is_numbered = not evidence.has_header and reading.layout not in ("slots", "lists")
    if is_numbered and options.header is None:
        yield "the first row is data, so the columns are numbered"
    if reading.layout == "log":
        keys, item = (some_of([names[at] for at in each]) for each in (reading.ids, reading.mined))
        if not (options.layout or (as_list(options.basket) and as_list(options.item))):
            yield f"{keys} names the basket and {item} the item"
    elif not as_list(options.item) and schema.separator != EXERCISE:
        yield from _left_out(evidence, reading)
    if schema.count_column and not options.count_column:
        yield (
            f"each row counts as often as {shown(schema.count_column)} says; "
            "`count_column='none'` counts it once"
        )
    yield from hints(evidence, schema)
    given = listed(options.split, names)
    if split := [c.name for c in schema.columns if c.type == "choices" and c.name not in given]:
        yield f"split {some_of(split)} into choices; `nominal` keeps a cell whole"


def _left_out(evidence: Evidence, reading: Reading) -> Iterator[str]:
    mined = set(reading.mined)
    names = [c.title for c in evidence.columns if c.position not in mined and c.n_filled]
    what = "is an id" if reading.layout == "table" else "is no item"
    if names:
        yield f"{some_of(names)} {f'{what} and was' if len(names) == 1 else 'were'} left out"

"""Have workers read their partitions by one schema, and agree on one numbering of the items.

Each worker sends a *digest* of its partition: the first rows, and a row for each unusual value. The
client settles the schema on those, by the same steps that one process takes on all rows.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import chain
from typing import Any, NamedTuple

import dask.config
import numpy as np
from distributed import Client

from wekapriori.base import progress
from wekapriori.base.arrays import Array, distinct
from wekapriori.base.catalogue import Catalogue
from wekapriori.base.data import Attribute, Baskets, Data, Nominal, Numeric, Table
from wekapriori.base.errors import InputError, announce, shown
from wekapriori.base.items import Items
from wekapriori.base.schema import Schema
from wekapriori.cluster.shuffle import surveying_builder, together
from wekapriori.cluster.tasks import Task, each, gathered
from wekapriori.discretize import Binning
from wekapriori.discretize.conform import conform
from wekapriori.discretize.wording import Extent
from wekapriori.mine.count.rows import LocalRows, local_rows
from wekapriori.read import Source, grammar, sources
from wekapriori.read.build import Builder
from wekapriori.read.columns import in_rising_order, nominal, respellings
from wekapriori.read.decide import decide
from wekapriori.read.grid import Grid, column_names
from wekapriori.read.guess.evidence import Profile
from wekapriori.read.lookup import SecondTable, lookups_for
from wekapriori.read.objects import ColumnSegment, Encoded
from wekapriori.read.opening import Opening, find_opening
from wekapriori.read.parts import Parts, open_part
from wekapriori.read.pipeline import (
    notice,
    return_notes,
    spelling_notes,
    summary_of_baskets,
    summary_of_table,
)
from wekapriori.read.reader import Read, read_grid
from wekapriori.read.recode import Spellings, WordCounts
from wekapriori.read.request import Request

_PRINTED_VALUE = r"-?(0|[1-9]\d*)(\.\d+)?(e[-+]\d+)?|True|False"
_DIGEST_ROWS = 200_000  # of all partitions together


class _Survey(NamedTuple):
    """What one partition holds, without its rows."""

    n_rows: int
    attributes: tuple[Attribute, ...]
    extents: dict[str, Extent]  # of each numeric column
    items: dict[str, bool]  # of baskets, and whether each occurs
    schema: Schema
    catalogue: Catalogue


def read_partitions(
    client: Client, source: Source, request: Request, binning: Binning
) -> tuple[Items, list[Task]]:
    """The items of the whole, and each partition's rows in those items."""
    request = request._replace(is_partition=True)
    partitions, opening = _partitions(client, source, request)
    progress.report(f"loading {len(partitions):,} partitions")
    lookups = []
    if request.options.join is not None:
        lookups = lookups_for(request, column_names(opening.header.cells))
        request = request._replace(options=request.options.replace(join=None))
    reads = each(client, _read, partitions, opening, request, lookups)
    schema, notes = _schema(client, source, reads, opening, request, lookups)
    spellings, of_cells = _spellings_and_notes(client, reads, schema, request)
    if schema.layout == "log":
        reads, request = together(client, reads, schema, request)
    parts = each(client, _built, reads, schema, request, spellings)
    del reads
    surveys: list[_Survey] = gathered(each(client, _survey, parts))
    parts = [part for part, survey in zip(parts, surveys) if survey.n_rows]
    if not parts:
        that_remain = " that meet `where`" * bool(schema.conditions)
        raise InputError(f"the partitions hold no data rows{that_remain}")

    surveys = [survey for survey in surveys if survey.n_rows]
    if notes := [*notes, *of_cells]:
        announce([notice(_summary(surveys), notes)])
    items = _items(surveys, binning)
    return items, each(client, _numbered, parts, items)


def _schema(
    client: Client,
    source: Source,
    reads: list[Task],
    opening: Opening,
    request: Request,
    lookups: list[SecondTable],
) -> tuple[Schema, list[str]]:
    """The schema that the digests show, and what the user should be told."""
    n_first = max(_DIGEST_ROWS // len(reads), 200)
    digests: list[Read] = gathered(each(client, _digest, reads, n_first))
    segments = [segment for digest in digests for segment in digest.grid.segments if segment.n_rows]
    whole = digests[0]._replace(
        grid=Grid(segments, digests[0].grid.heading),
        has_totals=any(digest.has_totals for digest in digests),
    )
    notes = [note for digest in digests for note in digest.notes]
    for lookup, *not_found in zip(lookups, *(digest.n_not_found for digest in digests)):
        notes += lookup.notes(sum(not_found), sum(gathered(each(client, _n_rows, reads))))
    schema, of_schema = decide(whole, opening, request)
    if schema.layout != "log" and request.options.customer not in (None, "none"):
        raise InputError("on a cluster, `customer` serves only a log; run this in one process")
    _check_strings(source, whole.grid, schema)
    return replace(schema, source=sources.title(source)), notes + of_schema


def _spellings_and_notes(
    client: Client, reads: list[Task], schema: Schema, request: Request
) -> tuple[Spellings, list[str]]:
    """Each word's commonest spelling; and the notes on those, and on a log's returns."""
    counts: WordCounts = defaultdict(Counter)
    n_returns = Counter[str]()
    for words_by_key, returns in gathered(each(client, _words_and_returns, reads, schema, request)):
        n_returns.update(returns)
        for key, words in words_by_key.items():
            counts[key].update(words)
    spellings = {key: respellings(words) for key, words in counts.items()}
    respelt = {old: new for of_column in spellings.values() for old, new in of_column.items()}
    return spellings, [*return_notes(n_returns), *spelling_notes(respelt)]


def _partitions(client: Client, source: Source, request: Request) -> tuple[list[Any], Opening]:
    if isinstance(source, sources.ClusterFiles):
        parts = Parts(source.path, request)
        return parts.origins, find_opening(parts, request)
    if not hasattr(source, "npartitions"):
        raise InputError("of Dask's collections, only data frames and bags of baskets can be mined")
    partitions = client.compute(list(source.to_delayed()))
    heads = (gathered(each(client, _head, [partition]))[0] for partition in partitions)
    first_row: Any = next((head for head in heads if len(head)), [])
    return partitions, find_opening(Parts(first_row, request), request)


def _summary(surveys: Sequence[_Survey]) -> str:
    n_rows, first = sum(survey.n_rows for survey in surveys), surveys[0]
    if first.attributes:
        return summary_of_table(n_rows, len({attribute.name for attribute in first.attributes}))
    used = {item for survey in surveys for item, occurs in survey.items.items() if occurs}
    return summary_of_baskets(n_rows, len(used))


def _items(surveys: Sequence[_Survey], binning: Binning) -> Items:
    schema = surveys[0].schema
    if schema.layout != "table":
        names = tuple(sorted({name for survey in surveys for name in survey.items}))
        return Items(names, (), schema, Catalogue.joined(survey.catalogue for survey in surveys))
    versions: dict[str, list[Attribute]] = {}
    for attribute in (attribute for survey in surveys for attribute in survey.attributes):
        versions.setdefault(attribute.name, []).append(attribute)
    binning.check_columns(versions)
    types = {column.name: column.type for column in schema.columns}

    def whole(name: str) -> list[Nominal]:
        first = versions[name][0]
        if isinstance(first, Numeric) or name in binning.given:
            extents = (survey.extents.get(name, Extent()) for survey in surveys)
            extent = reduce(Extent.joined, extents)
            return [binning.attribute(Numeric(name, form=first.form or "number"), extent)]
        labels = list(dict.fromkeys(chain(*(each.labels or () for each in versions[name]))))
        if types[name] == "choices":
            return [Nominal(name, (label,), zero=-1) for label in sorted(labels)]
        if schema.is_declared:
            return [first._replace(labels=tuple(labels))]
        return [nominal(name, tuple(in_rising_order(labels) if types[name] == "code" else labels))]

    wanted = (binning.with_wanted(each, [*versions]) for each in chain(*map(whole, versions)))
    return Items.of_attributes(tuple(chain.from_iterable(wanted)), schema)


def _check_strings(source: Source, digest: Grid, schema: Schema) -> None:
    """By default Dask turns every column of Python objects into text, numbers too."""
    if not hasattr(source, "dtypes") or dask.config.get("dataframe.convert-string", None) is False:
        return
    texts = {str(name) for name, dtype in source.dtypes.items() if str(dtype) == "string"}
    for position, column in enumerate(schema.columns if schema.layout == "table" else ()):
        is_text = column.name in texts and column.type == "label"
        labels = list(Profile(digest, position).counts) if is_text else []
        if labels and all(re.fullmatch(_PRINTED_VALUE, label) for label in labels):
            raise InputError(
                f"column {shown(column.name)} holds text such as {shown(labels[0])}, which Dask "
                "may have made from lists or numbers; make the frame after "
                "dask.config.set({'dataframe.convert-string': False}), or name it in `nominal`"
            )


# What runs on the workers


def _head(partition: Any) -> Any:
    return partition.head(1) if hasattr(partition, "head") else list(partition)[:1]


def _read(origin: Any, opening: Opening, request: Request, lookups: list[SecondTable]) -> Read:
    part = open_part(origin, request)
    if isinstance(part, ColumnSegment) and not any(map(part.kind, range(part.width))):
        # It stays on the worker until the schema is settled.
        part = Encoded(part, map(part.column, range(part.width)))
    read = read_grid([(origin, part)], opening, request)
    for lookup in lookups:
        read = lookup.joined(read)
    return read


def _n_rows(read: Read) -> int:
    return read.filled.n_rows


def _digest(read: Read, n_first: int) -> Read:
    grid = read.filled
    rows = [np.arange(min(n_first, grid.n_rows))]
    is_ragged = len(distinct(grid.lengths)) > 3
    for position in range(len(grid.names) if grid.n_rows > n_first and not is_ragged else 0):
        if grid.kind(position) != "lists":
            rows.append(_unusual_rows(Profile(grid, position)))
    rows.append(np.unique(grid.lengths, return_index=True)[1])
    return read._replace(grid=grid.excerpt(distinct(np.concatenate(rows))), blank=read.blank[:0])


def _unusual_rows(column: Profile) -> Array:
    """A row for each combination of traits and each word for missing; the least and the
    greatest."""
    traits, numbers = column.value_traits, column.cells.values.examined[0]
    is_unusual = traits & (grammar.UNFILLED - grammar.BLANK | grammar.DASH) > 0
    is_unusual[np.flatnonzero(traits & grammar.WORD)[:4]] = True
    used = np.flatnonzero(traits)
    is_unusual[used[np.unique(traits[used], return_index=True)[1]]] = True
    if len(numeric := np.flatnonzero(traits & grammar.NUMBER)):
        is_unusual[numeric[[numbers[numeric].argmin(), numbers[numeric].argmax()]]] = True
    rows = np.flatnonzero(is_unusual.take(column.cells.codes))
    return rows.take(np.unique(column.cells.codes.take(rows), return_index=True)[1])


def _words_and_returns(
    read: Read, schema: Schema, request: Request
) -> tuple[WordCounts, Counter[str]]:
    builder = surveying_builder(read, schema, request)
    if read.grid.n_rows:
        builder.build()
    return builder.recoder.word_counts, builder.n_returns


def _built(read: Read, schema: Schema, request: Request, spellings: Spellings) -> Data:
    if not read.grid.n_rows:
        return Table((), 0)
    return replace(Builder(read, schema, request, spellings).build(), ids=())


def _survey(data: Data) -> _Survey:
    numeric = (column for column in data.columns if isinstance(column.attribute, Numeric))
    extents = {column.attribute.name: Extent.of(column, len(data)) for column in numeric}
    items = {}
    if isinstance(data, Baskets):
        occurs = np.bincount(data.items, minlength=len(data.names)) > 0
        items = dict(zip(data.names, occurs.tolist()))
    return _Survey(len(data), data.attributes, extents, items, data.schema, data.catalogue)


def _numbered(data: Data, items: Items) -> LocalRows:
    return local_rows(conform(data, items), items)

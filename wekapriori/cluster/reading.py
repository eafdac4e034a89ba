"""Have workers read their partitions in one shape, and agree on one numbering of the items."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any, NamedTuple

import dask.config
import numpy as np
from distributed import Client

from wekapriori.base import progress
from wekapriori.base.data import Attribute, Baskets, Data, Nominal, Numeric, Table
from wekapriori.base.errors import InputError, shown, unknown_name
from wekapriori.base.items import Items
from wekapriori.cluster.tasks import Task, each, gathered
from wekapriori.discretize import Binning
from wekapriori.discretize.conform import as_numbers, conform
from wekapriori.discretize.wording import Extent
from wekapriori.mine.count.rows import LocalRows, local_rows
from wekapriori.read import Source, announce, columns, join, sources, tidy
from wekapriori.read.collect import Collector
from wekapriori.read.parts import Part, all_parts, open_part
from wekapriori.read.settings import Settings
from wekapriori.read.shape import Shape
from wekapriori.read.shape.decide import decide, of_columns
from wekapriori.read.shape.sample import MOST_ROWS

_PRINTED_VALUE = r"-?(0|[1-9]\d*)(\.\d+)?(e[-+]\d+)?|True|False"


class _Survey(NamedTuple):
    """What one partition holds, without its rows."""

    n_rows: int
    attributes: tuple[Attribute, ...]
    extents: dict[str, Extent]  # of each column that may turn out to be numeric
    words: dict[str | None, Counter[str]]


def read_partitions(
    client: Client, source: Source, settings: Settings, binning: Binning
) -> tuple[Items, list[Task]]:
    """The items of the whole, and each partition's rows in those items."""
    partitions, shape = _partitions(client, source, settings.checked())
    if shape.layout == "log":
        raise InputError("a log needs one process, since a basket could span several partitions")
    progress.report(f"loading {len(partitions):,} partitions")
    collectors = each(
        client, _collected, partitions, shape._replace(sampled=None, is_partition=True)
    )
    bits = np.bitwise_or.reduce(gathered(each(client, Collector.bits, collectors)))
    parts = each(client, _finished, collectors, bits)
    del collectors

    surveys: list[_Survey] = gathered(each(client, _survey, parts))
    versions = zip(*(survey.attributes for survey in surveys if survey.n_rows))
    if mixed := [each_part[0].name for each_part in versions if join.is_mixed(each_part)]:
        parts = each(client, _with_labels, parts, mixed)
        surveys = gathered(each(client, _survey, parts))
    keys = dict.fromkeys(key for survey in surveys for key in survey.words)
    words = {key: tidy.Words.summed(s.words.get(key, {}) for s in surveys) for key in keys}
    _check_strings(source, words, shape)
    plan = tidy.plan(tidy.Outline(words), shape)
    if plan.renames or plan.required:
        parts = each(client, tidy.tidied, parts, plan)
        surveys = gathered(each(client, _survey, parts))

    parts = [part for part, survey in zip(parts, surveys) if survey.n_rows]
    if not parts:
        raise InputError("the partitions hold no data rows")
    items = _items([survey for survey in surveys if survey.n_rows], binning)
    announce(["; ".join([*shape.notes, *plan.notes])] if shape.notes or plan.notes else [])
    return replace(items, reading=shape.remembered()), each(client, _numbered, parts, items)


def _partitions(client: Client, source: Source, settings: Settings) -> tuple[list[Any], Shape]:
    if isinstance(source, sources.ClusterFiles):
        parts = all_parts(source.path, settings)
        return parts.origins, decide(parts, settings)
    if not hasattr(source, "npartitions"):
        raise InputError("of Dask's collections, only data frames and bags of baskets can be mined")
    partitions = client.compute(list(source.to_delayed()))

    def heads() -> Iterator[Part]:
        for partition in partitions:
            yield open_part(gathered(each(client, _head, [partition]))[0], settings)

    return partitions, of_columns(heads(), settings)


def _items(surveys: Sequence[_Survey], binning: Binning) -> Items:
    if None in surveys[0].words:
        return Items(tuple(sorted({name for survey in surveys for name in survey.words[None]})))
    versions: dict[str, list[Attribute]] = {}
    for attribute in (attribute for survey in surveys for attribute in survey.attributes):
        versions.setdefault(attribute.name, []).append(attribute)

    def with_bins(attribute: Attribute) -> Nominal:
        if isinstance(attribute, Nominal) and attribute.name not in binning.given:
            return attribute
        extent = reduce(Extent.joined, (s.extents.get(attribute.name, Extent()) for s in surveys))
        return binning.attribute(
            attribute if isinstance(attribute, Numeric) else Numeric(attribute.name), extent
        )

    for name in binning.given.keys() - versions.keys():
        raise unknown_name("column", name, versions)
    whole = (with_bins(join.merged(each_part)) for each_part in versions.values())
    return Items.of_attributes(
        tuple(a for each_part in whole for a in binning.with_wanted(each_part, [*versions]))
    )


def _check_strings(source: Source, words: dict[str | None, tidy.Words], shape: Shape) -> None:
    """By default Dask turns every column of Python objects into text, numbers too."""
    if not hasattr(source, "dtypes") or dask.config.get("dataframe.convert-string", None) is False:
        return
    texts = {str(name) for name, dtype in source.dtypes.items() if str(dtype) == "string"}
    for name in sorted((texts - shape.as_spelt) & words.keys(), key=str):
        labels = words[name].names
        form = rf"{_PRINTED_VALUE}|(?s:\[.*\]|\{{.*\}}|frozenset\(.*\))"
        if labels and all(re.fullmatch(form, label) for label in labels):
            raise InputError(
                f"column {shown(name)} holds text such as {shown(labels[0])}, which Dask may have "
                "made from lists or numbers; make the frame after "
                "dask.config.set({'dataframe.convert-string': False}), or name it in `nominal`"
            )


# What runs on the workers


def _head(partition: Any) -> Any:
    return partition.head(MOST_ROWS) if hasattr(partition, "head") else list(partition)[:MOST_ROWS]


def _collected(origin: Any, shape: Shape) -> Collector:
    collector = Collector(shape)
    collector.add(origin, open_part(origin, shape.settings))
    return collector


def _finished(collector: Collector, bits: Any) -> Data:
    return replace(collector.finish(bits)[0], ids=())


def _with_labels(table: Table, names: list[str]) -> Table:
    each_part = (columns.as_labels(c) if c.attribute.name in names else c for c in table.columns)
    return replace(table, columns=tuple(each_part))


def _survey(data: Data) -> _Survey:
    words = {key: each_part.counts for key, each_part in tidy.Outline.of(data).words.items()}
    if isinstance(data, Baskets):
        return _Survey(len(data), (), {}, words)
    numeric = (
        as_numbers(column) for column in data.columns if join.may_be_numbers(column.attribute)
    )
    extents = {column.attribute.name: Extent.of(column, len(data)) for column in numeric}
    return _Survey(len(data), data.attributes, extents, words)


def _numbered(data: Data, items: Items) -> LocalRows:
    return local_rows(conform(data, items), items)

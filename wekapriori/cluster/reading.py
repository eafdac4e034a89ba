"""Have workers read their partitions, and agree on one numbering of the items."""

import re
from dataclasses import replace
from typing import Any

import dask.config
from distributed import Client

from wekapriori.base import progress
from wekapriori.base.data import Attribute, Data, Nominal, Table
from wekapriori.base.errors import InputError, shown
from wekapriori.base.items import Items
from wekapriori.cluster.tasks import Task, each, gathered
from wekapriori.discretize import Binning
from wekapriori.discretize.conform import conform
from wekapriori.discretize.cuts import equal_width, extent
from wekapriori.mine.count.rows import LocalRows
from wekapriori.read import Source, parts, read_part, sources
from wekapriori.read.parts import Outline
from wekapriori.read.settings import Settings

Extents = dict[str, tuple[float, float]]

_PRINTED_LIST = r"(?s:\[.*\]|\((.*,.*)?\)|\{.*\}|(frozen)?set\(.*\))"
_PRINTED_VALUE = r"-?(0|[1-9]\d*)(\.\d+)?(e[-+]\d+)?|\d{4}-\d\d-\d\d( [\d:.]+)?|True|False"


def read_partitions(
    client: Client, source: Source, settings: Settings, binning: Binning
) -> tuple[Items, list[Task]]:
    """The items of the whole, and each partition's rows in those items."""
    parts.check_layout(settings)
    partitions = _partitions(client, source)
    progress.report(f"loading {len(partitions):,} partitions")

    def read_all(settings: Settings) -> tuple[list[tuple[Task, Extents]], list[Outline]]:
        data = each(client, read_part, partitions, settings)
        found, outlines = [], []
        for number, survey in enumerate(each(client, _survey, data)):
            name = sources.name_of(partitions[number]) or f"partition {number}"
            try:
                outline, extents = gathered([survey])[0]
            except InputError as error:
                raise InputError(str(error) if name in str(error) else f"{name}: {error}") from None
            found.append((data[number], extents))
            outlines.append(outline._replace(name=name))
        return found, outlines

    found, outlines, whole = parts.agreed(read_all, settings)
    if not whole.n_rows:
        raise InputError("the partitions hold no data rows")
    _check_strings(source, whole, settings)

    def with_bins(attribute: Attribute) -> Nominal:
        if isinstance(attribute, Nominal):
            return attribute
        lows, highs = zip(*(own[attribute.name] for _, own in found if attribute.name in own))
        return binning.label(attribute.name, equal_width(min(lows), max(highs), binning.bins))

    if whole.attributes is None:
        items = Items(whole.item_names)
    else:
        items = Items.of_attributes(tuple(map(with_bins, whole.attributes)))
    items = replace(items, reading=settings.remembered(source))
    filled = [part for (part, _), outline in zip(found, outlines) if outline.n_rows]
    return items, each(client, _numbered, filled, items)


def _partitions(client: Client, source: Source) -> list[Any]:
    if isinstance(source, sources.ClusterFiles):
        return sources.files_of(source.path) or [source.path]
    if not hasattr(source, "npartitions"):
        raise InputError("of Dask's collections, only data frames and bags of baskets can be mined")
    return client.compute(list(source.to_delayed()))


def _check_strings(source: Source, whole: Outline, settings: Settings) -> None:
    """By default Dask turns every column of Python objects into text, lists and numbers too."""
    if not hasattr(source, "dtypes") or dask.config.get("dataframe.convert-string", None) is False:
        return
    texts = {str(name) for name, dtype in source.dtypes.items() if str(dtype) == "string"}
    nominal = settings.as_labels([str(name) for name in source.columns])
    columns = [(a.name, a.labels) for a in whole.attributes or () if a.name in texts - nominal]
    for name, labels in columns or [(n, whole.item_names) for n in texts if len(texts) == 1]:
        form = _PRINTED_LIST if whole.attributes is None else f"{_PRINTED_LIST}|{_PRINTED_VALUE}"
        if labels and all(re.fullmatch(form, label) for label in labels):
            raise InputError(
                f"column {shown(name)} holds text such as {shown(labels[0])}, which Dask may have "
                "made from lists or numbers; make the frame after "
                "dask.config.set({'dataframe.convert-string': False}), or name it in `nominal`"
            )


def _survey(data: Data) -> tuple[Outline, Extents]:
    """Labels, and the least and greatest number of each column that may turn out to be numeric."""
    extents = {}
    for column in data.columns if isinstance(data, Table) else ():
        labels = column.attribute.labels
        if labels is None:
            extents[column.attribute.name] = extent(column, len(data))
        elif labels and parts.may_be_numbers(column.attribute):
            extents[column.attribute.name] = (float(min(labels)), float(max(labels)))
    return Outline.of(data, ""), extents


def _numbered(data: Data, items: Items) -> LocalRows:
    return LocalRows(conform(data, items), items)

"""How the cells of a table without declarations become labels or numbers."""

from collections.abc import Collection, Sequence

import numpy as np

from wekapriori.base.arrays import Array, index_type
from wekapriori.base.conditions import Form, written
from wekapriori.base.data import Column, Nominal, Numeric
from wekapriori.base.names import name_of
from wekapriori.read.text.fields import by_first_appearance, plain_numbers

MISSING = ("", "?")

_NO_AND_YES = [("0", "1"), ("false", "true"), ("no", "yes"), ("n", "y"), ("f", "t")]
_NO_AND_YES += [("absent", "present"), ("negative", "positive"), ("off", "on")]


def labelled(name: str, texts: Sequence[str], codes: Array) -> Column[Nominal]:
    """A nominal column whose labels are the distinct `texts` that it has, by first appearance."""
    used, values = by_first_appearance(codes)
    return Column(nominal(name, tuple(map(texts.__getitem__, used.tolist()))), values)


def nominal(name: str, labels: tuple[str, ...]) -> Nominal:
    """Of a no and a yes, -Z drops the no, whichever appears first."""
    words = [label.lower() for label in labels[:10]]
    for no, yes in _NO_AND_YES:
        if set(words) <= {no, yes} or (len(no) > 1 and {no, yes} <= set(words)):
            return Nominal(name, labels, zero=words.index(no) if no in words else -1)
    return Nominal(name, labels)


def numeric(name: str, numbers: Array, form: Form = "number") -> Column:
    """A numeric column, unless it holds only 0 and 1, which are two labels."""
    is_missing = np.isnan(numbers)
    if form == "number" and ((numbers == 0) | (numbers == 1) | is_missing).all():
        return labelled(name, ["0", "1"], np.where(is_missing, -1, numbers).astype(np.int8))
    return Column(Numeric(name, form=form), numbers)


def as_labels(column: Column) -> Column[Nominal]:
    """The column with each distinct number as a label, in rising order."""
    if isinstance(column.attribute, Nominal):
        return Column(column.attribute, *column[1:])
    cells = column.values if column.rows is None else np.append(column.fill, column.values)
    numbers, codes = np.unique(cells, return_inverse=True)
    codes[np.isnan(cells)] = -1
    labels = [written(n, column.attribute.form) for n in numbers[~np.isnan(numbers)].tolist()]
    result = Column(
        nominal(column.attribute.name, tuple(labels)), codes.astype(index_type(len(labels)))
    )
    return (
        result if column.rows is None else Column(result.attribute, result.values[1:], column.rows)
    )


def recoded(values: Sequence[object], codes: Array) -> tuple[list[str], Array]:
    """Name and trim values, merge those that are then equal, and make the missing ones -1."""
    number: dict[str, int] = {}
    trimmed = (text and text.strip() for text in map(name_of, values))
    new = [-1 if t is None or t in MISSING else number.setdefault(t, len(number)) for t in trimmed]
    return list(number), np.array([*new, -1], index_type(len(number))).take(codes)


def without(column: Column, words: Collection[str]) -> Column:
    """The column with the cells that spell one of these words as missing."""
    attribute = column.attribute
    if isinstance(attribute, Numeric):
        sentinels = [number for number in plain_numbers(list(words)) if not np.isnan(number)]
        if not sentinels:
            return column
        return column._replace(
            values=np.where(np.isin(column.values, sentinels), np.nan, column.values)
        )
    is_gap = [label in words for label in attribute.labels]
    return (
        relabelled(column, [None if gap else own for gap, own in zip(is_gap, attribute.labels)])
        if any(is_gap)
        else column
    )


def relabelled(
    column: Column, new_labels: Sequence[str | None], order: Sequence[str] = ()
) -> Column[Nominal]:
    """The column with a new label, or None, in place of each. Equal ones merge."""
    present = set(new_labels) if order else ()
    number = {label: at for at, label in enumerate(own for own in order if own in present)}
    codes = [-1 if label is None else number.setdefault(label, len(number)) for label in new_labels]
    code_of = np.array([*codes, -1], index_type(len(number)))
    attribute = nominal(column.attribute.name, tuple(number))
    fill = 0 if column.rows is None else int(code_of[column.fill])
    return Column(attribute, code_of.take(column.values), column.rows, fill)


def compacted(column: Column) -> Column:
    """Without the labels that no cell has, and the others in order of first appearance."""
    labels = column.attribute.labels
    return (
        column
        if labels is None or column.rows is not None
        else labelled(column.attribute.name, labels, column.values)
    )

"""From encoded cells to a finished column. `labelled` is the one place that recodes labels."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from wekapriori.base.arrays import Array, index_type
from wekapriori.base.conditions import written
from wekapriori.base.data import Column, Nominal
from wekapriori.base.names import exact_number, spelling_key
from wekapriori.read import grammar
from wekapriori.read.cells import Values
from wekapriori.read.codes import by_first_appearance


def nominal(name: str, labels: tuple[str, ...]) -> Nominal:
    """Of a no and a yes, -Z drops the no, whichever appears first."""
    words = [label.lower() for label in labels[:10]]
    for no, yes in _NO_AND_YES:
        if set(words) <= {no, yes} or (len(no) > 1 and {no, yes} <= set(words)):
            return Nominal(name, labels, zero=words.index(no) if no in words else -1)
    return Nominal(name, labels)


_NO_AND_YES = [("0", "1"), ("false", "true"), ("no", "yes"), ("n", "y"), ("f", "t")]
_NO_AND_YES += [("absent", "present"), ("negative", "positive"), ("off", "on")]


def is_among(values: Values, words: Collection[str]) -> Array:
    """Which values spell one of the words. A number matches in any spelling, as -99.0 does -99."""
    if not words:
        return np.zeros(len(values), bool)
    numbers, traits = values.examined
    found = np.isin(numbers, [grammar.examine(word)[0] for word in words])
    others = np.flatnonzero(traits & grammar.NUMBER == 0)
    found[others] |= np.array([text in words for text in values.take(others).texts], bool)
    return found


def labelled(
    name: str, labels: Sequence[str | None], codes: Array, keeps_order: bool = False
) -> Column[Nominal]:
    """Cell i has `labels[codes[i]]`, or with None is missing. Equal labels merge.

    They are in order of first appearance, or else just as they are given, used or not.

    >>> column = labelled("drink", ["tea", None, "milk", "tea"], np.array([2, 3, 1, 0]))
    >>> column.attribute.labels, column.values.tolist()
    (('milk', 'tea'), [0, 1, -1, 1])
    """
    if not keeps_order:
        used, codes = by_first_appearance(codes)
        labels = [labels[at] for at in used.tolist()]
    number: dict[str, int] = {}
    new_code = [-1 if label is None else number.setdefault(label, len(number)) for label in labels]
    return Column(Nominal(name, ()), codes).recoded(nominal(name, tuple(number)), new_code)


def in_rising_order(labels: Sequence[str]) -> list[str]:
    """Labels that are all numbers rise, as in Weka. Any others stay as they are."""
    is_truth = (label.lower() in ("true", "false") for label in labels)
    numbers: list[Any] = list(map(exact_number, labels))
    if any(is_truth) or None in numbers:
        return list(labels)
    return [label for _, label in sorted(zip(numbers, labels), key=lambda pair: pair[0])]


def reordered(column: Column, labels: Sequence[str]) -> Column[Nominal]:
    """The column with just these of its labels, in this order. Its other cells become missing."""
    code = {label: at for at, label in enumerate(labels)}
    new_codes = [code.get(label, -1) for label in column.attribute.labels or ()]
    return column.recoded(nominal(column.attribute.name, tuple(labels)), new_codes)


def as_labels(column: Column) -> Column[Nominal]:
    """The column with each distinct number as a label, in rising order."""
    if isinstance(column.attribute, Nominal):
        return Column(column.attribute, *column[1:])
    cells = column.values if column.rows is None else np.append(column.fill, column.values)
    numbers, codes = np.unique(cells, return_inverse=True)
    codes[np.isnan(cells)] = -1
    labels = [written(n, column.attribute.form) for n in numbers[~np.isnan(numbers)].tolist()]
    attribute = nominal(column.attribute.name, tuple(labels))
    codes = codes.astype(index_type(len(labels)))
    if column.rows is None:
        return Column(attribute, codes)
    return Column(attribute, codes[1:], column.rows, int(codes[0]))


def respellings(counts: Mapping[str, int]) -> dict[str, str]:
    """Each rarer spelling of a word, with the commonest. Short codes such as Aa and AA stay apart.

    >>> respellings({"Tea": 1, "tea": 2, "milk": 1})
    {'Tea': 'tea'}
    """
    text = "\n".join([*counts, ""])
    is_plain = text.isascii() and "  " not in text and ".\n" not in text and "\t" not in text
    lower = text.lower()
    if is_plain and (text == lower or len({*lower.split("\n")}) == len({*text.split("\n")})):
        return {}
    if all(sum(map(str.isalpha, word)) <= 2 for word in counts):
        return {}
    commonest: dict[str, str] = {}
    for word in sorted(counts, key=lambda word: (counts[word], -len(word), word), reverse=True):
        commonest.setdefault(spelling_key(word), word)
    spellings = {word: commonest[spelling_key(word)] for word in sorted(counts)}
    return {word: best for word, best in spellings.items() if best != word}

"""The last step of reading, which needs the whole source: one spelling for each word, and the
items that were to be ignored. It is planned on an outline, so that a cluster can do the same.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wekapriori.base import conditions
from wekapriori.base.arrays import Array
from wekapriori.base.data import Baskets, Data, Nominal
from wekapriori.base.errors import shown, unknown_name
from wekapriori.base.names import spelling_key
from wekapriori.read import columns, sources
from wekapriori.read.shape import Shape

Renames = dict[str, str | None]


class Words:
    """A column's labels or the baskets' items, and how often each occurs."""

    def __init__(self, names: Sequence[str], codes: Array | None = None) -> None:
        self.names, self._codes = names, codes

    @cached_property
    def counts(self) -> Counter[str]:
        assert self._codes is not None
        counts = np.bincount(self._codes[self._codes >= 0], minlength=len(self.names))
        return Counter(dict(zip(self.names, counts.tolist())))

    @classmethod
    def summed(cls, parts: Iterable[Mapping[str, int]]) -> "Words":
        counts = Counter[str]()
        for part in parts:
            counts.update(part)
        words = cls(list(counts))
        words.counts = counts
        return words


class Outline(NamedTuple):
    words: Mapping[str | None, Words]  # by column, or under None for baskets

    @classmethod
    def of(cls, data: Data) -> "Outline":
        if isinstance(data, Baskets):
            return cls({None: Words(data.names, data.items)})
        return cls(
            {
                a.name: Words(a.labels, cells)
                for a, cells, *_ in data.columns
                if isinstance(a, Nominal)
            }
        )


class Plan(NamedTuple):
    renames: dict[str | None, Renames]
    required: list[str]  # items that a basket must hold
    notes: list[str]
    rising: dict[str, list[str]]  # numbers that are labels by `nominal`, as Weka orders them


def plan(outline: Outline, shape: Shape) -> Plan:
    like, renames, required, notes = shape.settings.like, {}, [], []
    known: dict[str | None, Sequence[str]] = (
        {a.name: a.labels for a in like.attributes if not a.conditions} if like else {}
    )
    known |= {None: like.names} if like and like.are_baskets else {}
    merged: list[str] = []
    for column, words in outline.words.items():
        is_as_spelt = shape.is_declared or shape.settings.as_is or column in shape.as_spelt
        if column is None:
            is_as_spelt |= shape.layout == "onehot" or bool(
                shape.as_spelt & {shape.names[at] for at in shape.mined}
            )
        own: Renames = {} if is_as_spelt else dict(_respellings(words, known.get(column, ())))
        merged += [f"{shown(old)} as {shown(new)}" for old, new in own.items()]
        if column is None:
            required = [
                _spelt(item, words.names, own, must_exist=True)[0] for item in shape.required_items
            ]
            ignored = {item: _spelt(item, words.names, own) for item in shape.ignored_items}
            if ignored and not any(ignored.values()) and not like and not shape.is_declared:
                notes.append(
                    str(
                        unknown_name(
                            "item or column", shape.ignored_items[0], [*words.names, *shape.names]
                        )
                    )
                )
            dropped = {name for names in ignored.values() for name in names}
        else:
            tests = filter(None, (conditions.parse(item, [column]) for item in shape.ignored_items))
            dropped = {
                name
                for test in tests
                for name in np.array(words.names, object)[test.holds_for_labels(words.names)]
            }
        own |= (
            {name: None for name in words.names if own.get(name, name) in dropped}
            if dropped
            else {}
        )
        if own:
            renames[column] = own
    if merged:
        more = f", and {len(merged) - 1:,} more such spellings" if len(merged) > 1 else ""
        notes.append(f"read {merged[0]}{more}")
    rising = {
        column: sorted(words.names, key=float)
        for column, words in outline.words.items()
        if column in shape.as_spelt
        and not shape.is_declared
        and all(conditions.value_of(name, "number") is not None for name in words.names)
    }
    return Plan(renames, required, notes, rising)


def _spelt(
    item: str, names: Sequence[str], renames: Renames, must_exist: bool = False
) -> list[str]:
    """The items that a user's word stands for, once they are renamed."""
    found = (
        [item]
        if item in names
        else [n for n in names if len(n) > 2 and spelling_key(n) == spelling_key(item)]
    )
    if must_exist and not found:
        raise unknown_name("item", item, names)
    return [renames.get(name) or name for name in found]


def _respellings(words: Words, known: Collection[str]) -> Iterable[tuple[str, str]]:
    """Each rarer spelling with the commonest, or with that which the rules know. Codes stay."""
    text = "\n".join([*words.names, *known, ""])
    is_plain = text.isascii() and "  " not in text and ".\n" not in text and "\t" not in text
    if is_plain and len({*text.lower().split("\n")}) == len({*text.split("\n")}):
        return
    if all(sum(map(str.isalpha, name)) <= 2 for name in (*words.names, *known)):
        return
    spellings: dict[str, list[str]] = {}
    for name in dict.fromkeys([*words.names, *known]):
        spellings.setdefault(spelling_key(name), []).append(name)
    known = set(known)
    for alike in (alike for alike in spellings.values() if len(alike) > 1):
        best = max(
            sorted(alike, reverse=True), key=lambda name: (name in known, words.counts[name])
        )
        yield from ((name, best) for name in alike if name != best and name not in known)


def tidied(data: Data, plan: Plan) -> Data:
    if not isinstance(data, Baskets):
        changed = [
            column
            if (name := column.attribute.name) not in plan.renames and name not in plan.rising
            else columns.relabelled(
                column,
                [plan.renames.get(name, {}).get(own, own) for own in column.attribute.labels or ()],
                plan.rising.get(name, ()),
            )
            for column in data.columns
        ]
        return replace(data, columns=tuple(changed))
    renames = plan.renames.get(None, {})
    if renames:
        data = _renamed(data, [renames.get(name, name) for name in data.names])
    for item in plan.required:
        number = data.names.index(item) if item in data.names else -1
        data = data.take(data.rows()[data.items == number])
    return data


def _renamed(baskets: Baskets, names: list[str | None]) -> Baskets:
    is_kept = np.array([name is not None for name in names], bool)
    entries, new_number = is_kept.take(baskets.items), is_kept.cumsum() - 1
    kept_names = [name for name in names if name is not None]
    items = new_number.take(baskets.items[entries])
    return replace(
        Baskets.of(kept_names, baskets.rows()[entries], items, len(baskets)), ids=baskets.ids
    )


def notices(data: Data, shape: Shape, notes: list[str], suffix: str) -> tuple[str, ...]:
    """One line that says how the data was read, unless that goes without saying."""
    settings = shape.settings
    is_expected = (
        suffix in sources.BASKET_SUFFIXES if shape.layout == "slots" else shape.layout == "table"
    )
    is_told = (
        settings.layout
        or settings.basket
        or settings.item
        or shape.is_declared
        or shape.is_typed_so
    )
    if not notes and (is_expected or is_told):
        return ()
    return ("; ".join(dict.fromkeys([summary(data), *notes])),)


def summary(data: Data) -> str:
    if isinstance(data, Baskets):
        n_items = np.count_nonzero(np.bincount(data.items))
        return f"read {len(data):,} baskets of {n_items:,} items"
    width = len(data.columns)
    return f"read a table of {len(data):,} rows and {width:,} column{'s' * (width > 1)}"

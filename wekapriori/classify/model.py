"""A trained classifier: an ordered list of rules, the last of which is the default."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Unpack

import numpy as np

from wekapriori.base import budget, progress
from wekapriori.base.arrays import Array
from wekapriori.base.data import Data, Nominal, Table, find_column
from wekapriori.base.errors import InputError
from wekapriori.base.items import Items
from wekapriori.base.names import printable
from wekapriori.classify.scoring import Score
from wekapriori.discretize.conform import conform
from wekapriori.mine.count.bitmaps import pack, unpack
from wekapriori.mine.count.rows import LocalRows
from wekapriori.read import ReadOptions, Source, load_for_job, load_like
from wekapriori.read.columns import as_labels
from wekapriori.read.settings import Settings
from wekapriori.write.formats import csv_cell
from wekapriori.write.sheet import lines

FORMAT, FORMAT_VERSION = "wekapriori-classifier", 1


class ClassRule(NamedTuple):
    conditions: tuple[tuple[str, str], ...]  # column and label; the default rule has none
    label: str
    correct: int  # of the training rows that match: those with the label
    class_counts: tuple[int, ...]  # and those of each class

    @property
    def premise(self) -> tuple[str, ...]:
        return tuple(f"{column}={label}" for column, label in self.conditions)

    @property
    def confidence(self) -> float:
        return self.correct / sum(self.class_counts)

    def __str__(self) -> str:
        return printable(f"{', '.join(self.premise) or 'otherwise'} ==> {self.label}")


@dataclass(frozen=True, repr=False)
class Classifier:
    """The first rule whose conditions all hold decides a row. `str` lists the rules."""

    features: tuple[Nominal, ...]  # with their bins
    target: Nominal
    rules: tuple[ClassRule, ...]
    default: ClassRule
    notices: tuple[str, ...] = field(default=(), compare=False)
    reading: Mapping[str, Any] = field(default_factory=dict, compare=False)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.target.labels

    def deciding_rules(self, data: Source, **options: Unpack[ReadOptions]) -> Array:
        """For each row, the position of its rule in `rules`, or `len(rules)` for the default."""
        return self._decide(self._table(data, options))

    def _decide(self, table: Table) -> Array:
        rows = LocalRows(conform(table, self._items), self._items)
        deciding = np.full(rows.n_rows, len(self.rules))
        undecided = pack(np.ones(rows.n_rows, bool))
        for block, covers in rows.covers(self._members):
            for position, cover in enumerate(covers, block.start):
                deciding[unpack(cover & undecided, rows.n_rows).nonzero()[0]] = position
                undecided &= ~cover
        return deciding

    def predict(self, data: Source, **options: Unpack[ReadOptions]) -> Array:
        """Each row's class label."""
        labels = np.array([rule.label for rule in self._all_rules], object)
        return labels.take(self.deciding_rules(data, **options))

    def explain(self, data: Source, **options: Unpack[ReadOptions]) -> list[ClassRule]:
        """Each row's deciding rule."""
        return [self._all_rules[at] for at in self.deciding_rules(data, **options).tolist()]

    def evaluate(self, data: Source, **options: Unpack[ReadOptions]) -> Score:
        """Compare the predictions with the class column of other rows."""
        table = self._table(data, options, with_class=True)
        known = conform(table, Items.of_attributes((self.target,)))
        names = [attribute.name for attribute in table.attributes]
        actual = as_labels(table.columns[find_column(names, self.target.name)])
        assert isinstance(known, Table)
        codes, own = known.columns[0].dense(len(table)).astype(np.intp), actual.dense(len(table))
        is_unseen = (codes < 0) & (own >= 0)
        unseen, position = np.unique(own[is_unseen], return_inverse=True)
        codes[is_unseen] = len(self.classes) + position
        classes = (*self.classes, *((actual.attribute.labels)[code] for code in unseen))
        predicted = self.rule_classes().take(self._decide(table))
        return Score.of(classes, codes, predicted, "the test rows")

    def rule_classes(self) -> Array:
        """The position in `classes` of each rule's label, and lastly of the default's."""
        return np.array([self.classes.index(rule.label) for rule in self._all_rules])

    def predictions_csv(self, data: Source, **options: Unpack[ReadOptions]) -> Iterator[str]:
        """A header, then each row's prediction, confidence and deciding rule."""
        deciding = self.deciding_rules(data, **options)
        cells = [
            f"{csv_cell(rule.label)},{rule.confidence!r},{csv_cell(str(rule))}\n"
            for rule in self._all_rules
        ]
        yield "prediction,confidence,rule\n"
        yield from lines(len(deciding), lambda at: [(np.array(cells, object), deciding[at])])

    def to_dict(self) -> dict[str, Any]:
        """What `save` writes."""

        def attribute(a: Nominal) -> dict[str, Any]:
            return {"name": a.name, "labels": a.labels} | (
                {} if a.cuts is None else {"cuts": a.cuts}
            )

        def rule(r: ClassRule) -> dict[str, Any]:
            return {"if": dict(r.conditions), "then": r.label, "class_counts": r.class_counts}

        return {
            "format": FORMAT,
            "version": FORMAT_VERSION,
            "features": [attribute(feature) for feature in self.features],
            "class": attribute(self.target),
            "rules": [rule(r) for r in self.rules],
            "default": rule(self.default),
        }

    def save(self, file: str | os.PathLike[str]) -> None:
        """Write the model as versioned JSON, which `load_classifier` reads."""
        import json

        from wekapriori.write.files import replace_file

        replace_file(file, [json.dumps(self.to_dict(), ensure_ascii=False, indent=1), "\n"])

    def __str__(self) -> str:
        width = len(str(len(self.rules)))
        numbers = [f"{n:>{width}}." for n in range(1, len(self.rules) + 1)] + [" " * (width + 1)]
        listed = (
            f"{number} {rule}  ({rule.correct}/{sum(rule.class_counts)})"
            for number, rule in zip(numbers, self._all_rules)
        )
        return "\n".join(
            [f"Rules for {printable(self.target.name)} (right/matched in training):", "", *listed]
        )

    def __repr__(self) -> str:
        return f"<Classifier of {len(self.rules):,} rules for {printable(self.target.name)}>"

    @cached_property
    def _all_rules(self) -> tuple[ClassRule, ...]:
        return (*self.rules, self.default)

    @cached_property
    def _items(self) -> Items:
        return Items.of_attributes(self.features)

    @cached_property
    def _members(self) -> Array:
        pairs = ((a.name, label) for a in self.features for label in a.labels)
        number = {pair: item for item, pair in enumerate(pairs)}
        longest = max((len(rule.conditions) for rule in self.rules), default=0)
        members = np.full((len(self.rules), longest), -1)
        for row, rule in zip(members, self.rules):
            row[: len(rule.conditions)] = [number[pair] for pair in rule.conditions]
        return members

    def _table(self, data: Source, options: ReadOptions, with_class: bool = False) -> Table:
        """Predictions line up with the input, so they are made for its empty rows too."""
        progress.report("predicting")
        like = replace(
            Items.of_attributes((*self.features, self.target)),
            reading={**self.reading, "where": None},
        )
        with budget.scope():
            return _as_table(load_like(data, like, options, every_row=not with_class))


def table_of(data: Source, reading: Settings) -> Table:
    return _as_table(load_for_job(data, reading._replace(needs_table=True, keeps_zeros=True)))


def _as_table(table: Data) -> Table:
    if not isinstance(table, Table):
        raise InputError("a classifier needs a table with a class column, not baskets")
    return table

"""What both kinds of classifier share: their rules, and all that is done with their verdicts."""

import json
import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from wekapriori.base import budget, progress
from wekapriori.base.arrays import Array, padded
from wekapriori.base.data import Data, Nominal, Table, find_column
from wekapriori.base.errors import InputError, announce
from wekapriori.base.items import Items
from wekapriori.base.keywords import method_takes
from wekapriori.base.names import printable
from wekapriori.base.schema import DECLARED_TABLE, Schema
from wekapriori.classify.scoring import Score
from wekapriori.discretize.conform import conform, unknown_labels
from wekapriori.mine.count.rows import LocalRows, local_rows
from wekapriori.options import ReadOptions
from wekapriori.read import Source, load_for_job, load_like
from wekapriori.read.columns import as_labels
from wekapriori.read.request import Request
from wekapriori.write.files import replace_file


class ClassRule(NamedTuple):
    conditions: tuple[tuple[str, str], ...]  # column and label; the default rule has none
    premise: tuple[str, ...]  # the same, as they are printed
    label: str
    correct: int  # of the training rows that match: those with the label
    class_counts: tuple[int, ...]  # and those of each class
    points: tuple[int, ...] = ()  # in a scorecard, what the rule adds to each class

    @classmethod
    def of(
        cls,
        items: Items,
        members: list[int],
        classes: Sequence[str],
        label: int,
        counts: Sequence[int],
        points: Sequence[int] = (),
    ) -> "ClassRule":
        premise = tuple(items.names[item] for item in members)
        conditions = tuple(map(items.pair, members))
        return cls(conditions, premise, classes[label], counts[label], tuple(counts), tuple(points))

    @property
    def confidence(self) -> float:
        return self.correct / sum(self.class_counts)

    def __str__(self) -> str:
        return printable(f"{', '.join(self.premise) or 'otherwise'} ==> {self.label}")


class Verdicts(NamedTuple):
    """Rows for which the same rules count are one *case*, which is judged once."""

    of_row: Array  # each row's case
    probabilities: Array  # cases by classes
    predicted: Array
    strongest: Array  # a position among the rules, where the default is the last
    counted: Array  # cases by rules

    def by_row(self) -> tuple[Array, Array]:
        """Each row's predicted class, and its probability of the first class."""
        return self.predicted.take(self.of_row), self.probabilities[self.of_row, 0]


@dataclass(frozen=True, repr=False)
class Classifier(ABC):
    """A scorecard or a list of rules. `str` prints it."""

    method: ClassVar[Literal["scorecard", "cba"]]

    features: tuple[Nominal, ...]  # with their bins or conditions
    target: Nominal
    rules: tuple[ClassRule, ...]
    default: ClassRule
    ids: tuple[str, ...] = ()  # the columns that told the training rows apart
    notices: tuple[str, ...] = field(default=(), compare=False)
    schema: Schema = field(default=DECLARED_TABLE, compare=False)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.target.labels

    @method_takes(ReadOptions)
    def predict(self, data: Source, options: ReadOptions) -> Array:
        """Each row's class label."""
        verdicts = self._verdicts(self._read(data, options))
        return np.array(self.classes, object).take(verdicts.predicted).take(verdicts.of_row)

    @method_takes(ReadOptions)
    def predict_proba(self, data: Source, options: ReadOptions) -> Array:
        """The probability of each class, as rows by `classes`."""
        verdicts = self._verdicts(self._read(data, options))
        return verdicts.probabilities.take(verdicts.of_row, axis=0)

    @method_takes(ReadOptions)
    def explain(self, data: Source, options: ReadOptions) -> list[ClassRule]:
        """Each row's strongest rule for its predicted class."""
        verdicts = self._verdicts(self._read(data, options))
        return list(map(self._strongest_rules(verdicts).__getitem__, verdicts.of_row.tolist()))

    @method_takes(ReadOptions)
    def explain_all(self, data: Source, options: ReadOptions) -> list[tuple[ClassRule, ...]]:
        """For each row, all the rules that counted, besides the default."""
        verdicts = self._verdicts(self._read(data, options))
        return list(map(self._counted_rules(verdicts).__getitem__, verdicts.of_row.tolist()))

    @method_takes(ReadOptions)
    def evaluate(self, data: Source, options: ReadOptions) -> Score:
        """Compare the predictions with the class column of other rows."""
        table = self._read(data, options, [self.target.name], every_row=False)
        known = conform(table, Items.of_attributes((self.target,)))
        actual = as_labels(table.columns[find_column(table.names, self.target.name)])
        codes = known.columns[0].dense(len(table)).astype(np.intp)
        as_read = actual.dense(len(table))
        is_unseen = (codes < 0) & (as_read >= 0)
        unseen, position = np.unique(as_read[is_unseen], return_inverse=True)
        codes[is_unseen] = len(self.classes) + position
        classes = (*self.classes, *((actual.attribute.labels)[code] for code in unseen))
        return Score.of(classes, codes, *self._verdicts(table).by_row(), "the test rows")

    def to_dict(self) -> dict[str, Any]:
        """What `save` writes."""
        return json.loads("".join(self._as_json()))

    def save(self, file: str | os.PathLike[str]) -> None:
        """Write the model as versioned JSON, which `load_classifier` reads."""
        replace_file(file, self._as_json())

    def _as_json(self) -> Iterator[str]:
        from wekapriori import saved

        def entry(rule: ClassRule) -> saved.SavedClassRule:
            return saved.SavedClassRule(rule.conditions, rule.label, rule.class_counts, rule.points)

        return saved.as_json(
            saved.SavedModel(
                version=saved.SavedModel.NEWEST,
                method=self.method,
                features=list(map(saved.SavedColumn.of, self.features)),
                target=saved.SavedColumn.of(self.target),
                rules=list(map(entry, self.rules)),
                default=entry(self.default),
                ids=list(self.ids),
                schema=self.schema,
            )
        )

    def __repr__(self) -> str:
        return f"<Classifier of {len(self.rules):,} rules for {printable(self.target.name)}>"

    def _read(
        self, data: Source, options: ReadOptions, also: Sequence[str] = (), every_row: bool = True
    ) -> Table:
        """The columns that the rules use, the ids and some others. Each row gets a prediction."""
        progress.report("predicting")
        used = {column for rule in self.rules for column, _ in rule.conditions}
        needed = {*used, *self.ids, *also}
        with budget.scope():
            table = _as_table(load_like(data, self._items, needed, options, every_row))
        announce(unknown_labels(table, self._items, used))
        return table

    def _verdicts(self, table: Table) -> Verdicts:
        items = self._items
        number = items.numbers_by_pair()
        members = padded([[number[pair] for pair in rule.conditions] for rule in self.rules])
        rows = local_rows(conform(table, items, items.columns_of(members)), items)
        return self._judge(rows, members)

    def _strongest_rules(self, verdicts: Verdicts) -> list[ClassRule]:
        counts = self.default.class_counts
        defaults = [self.default._replace(label=c, correct=n) for c, n in zip(self.classes, counts)]
        pairs = zip(verdicts.strongest.tolist(), verdicts.predicted.tolist())
        return [self.rules[at] if at < len(self.rules) else defaults[label] for at, label in pairs]

    def _counted_rules(self, verdicts: Verdicts) -> list[tuple[ClassRule, ...]]:
        positions = (case.nonzero()[0].tolist() for case in verdicts.counted)
        return [tuple(self.rules[at] for at in of_case) for of_case in positions]

    @abstractmethod
    def _judge(self, rows: LocalRows, members: Array) -> Verdicts: ...

    @cached_property
    def _items(self) -> Items:
        return Items.of_attributes((*self.features, self.target), self.schema)


def table_of(data: Source, request: Request) -> Table:
    return _as_table(load_for_job(data, request._replace(needs_table=True, keeps_zeros=True)))


def _as_table(table: Data) -> Table:
    if not isinstance(table, Table):
        raise InputError("a classifier needs a table with a class column, not baskets")
    return table

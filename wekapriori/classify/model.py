"""What both kinds of classifier share: rules about columns, and all that is done with a verdict."""

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Unpack

import numpy as np

from wekapriori.base import budget, progress
from wekapriori.base.arrays import Array
from wekapriori.base.data import Data, Nominal, Table, find_column
from wekapriori.base.errors import InputError
from wekapriori.base.items import Items
from wekapriori.base.names import printable
from wekapriori.base.options import Method
from wekapriori.classify.scoring import Score
from wekapriori.discretize.conform import conform
from wekapriori.mine.count.rows import LocalRows
from wekapriori.read import ReadOptions, Source, load_for_job, load_like
from wekapriori.read.columns import as_labels
from wekapriori.read.settings import Settings, listed


class ClassRule(NamedTuple):
    conditions: tuple[tuple[str, str], ...]  # column and label; the default rule has none
    premise: tuple[str, ...]  # the same, as they are printed
    label: str
    correct: int  # of the training rows that match: those with the label
    class_counts: tuple[int, ...]  # and those of each class
    points: tuple[int, ...] = ()  # in a scorecard, what the rule adds to each class

    @classmethod
    def of(
        cls, items: Items, members: list[int], classes: Sequence[str], label: int, counts: list[int]
    ) -> "ClassRule":
        premise = tuple(items.names[item] for item in members)
        return cls(
            tuple(map(items.pair, members)), premise, classes[label], counts[label], (*counts,)
        )

    @property
    def confidence(self) -> float:
        return self.correct / sum(self.class_counts)

    def __str__(self) -> str:
        return printable(f"{', '.join(self.premise) or 'otherwise'} ==> {self.label}")


class Cases(NamedTuple):
    """Rows for which the same rules count are one case, which is judged once."""

    of_row: Array
    probabilities: Array  # cases by classes
    predicted: Array
    strongest: Array  # a position among the rules, where the default is the last
    counted: Array  # cases by rules


@dataclass(frozen=True, repr=False)
class Classifier(ABC):
    """A scorecard or a list of rules. `str` prints it."""

    method: ClassVar[Method]

    features: tuple[Nominal, ...]  # with their bins or conditions
    target: Nominal
    rules: tuple[ClassRule, ...]
    default: ClassRule
    ids: tuple[str, ...] = ()  # the columns that told the training rows apart
    notices: tuple[str, ...] = field(default=(), compare=False)
    reading: Mapping[str, Any] = field(default_factory=dict, compare=False)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.target.labels

    def predict(self, data: Source, **options: Unpack[ReadOptions]) -> Array:
        """Each row's class label."""
        cases = self.cases(self.read(data, options))
        return np.array(self.classes, object).take(cases.predicted).take(cases.of_row)

    def predict_proba(self, data: Source, **options: Unpack[ReadOptions]) -> Array:
        """The probability of each class, as rows by `classes`."""
        cases = self.cases(self.read(data, options))
        return cases.probabilities.take(cases.of_row, axis=0)

    def explain(self, data: Source, **options: Unpack[ReadOptions]) -> list[ClassRule]:
        """Each row's strongest rule for its predicted class."""
        cases = self.cases(self.read(data, options))
        return list(map(self.strongest_rules(cases).__getitem__, cases.of_row.tolist()))

    def explain_all(
        self, data: Source, **options: Unpack[ReadOptions]
    ) -> list[tuple[ClassRule, ...]]:
        """For each row, all the rules that counted, besides the default."""
        cases = self.cases(self.read(data, options))
        return list(map(self.counted_rules(cases).__getitem__, cases.of_row.tolist()))

    def evaluate(self, data: Source, **options: Unpack[ReadOptions]) -> Score:
        """Compare the predictions with the class column of other rows."""
        table = self.read(data, options, every_row=False)
        known = conform(table, Items.of_attributes((self.target,)))
        actual = as_labels(table.columns[find_column(table.names, self.target.name)])
        assert isinstance(known, Table)
        codes, own = known.columns[0].dense(len(table)).astype(np.intp), actual.dense(len(table))
        is_unseen = (codes < 0) & (own >= 0)
        unseen, position = np.unique(own[is_unseen], return_inverse=True)
        codes[is_unseen] = len(self.classes) + position
        classes = (*self.classes, *((actual.attribute.labels)[code] for code in unseen))
        cases = self.cases(table)
        verdicts = (cases.predicted.take(cases.of_row), cases.probabilities[cases.of_row, 0])
        return Score.of(classes, codes, *verdicts, "the test rows")

    def to_dict(self) -> dict[str, Any]:
        """What `save` writes."""
        from wekapriori.classify.storage import model_as_dict

        return model_as_dict(self)

    def save(self, file: str | os.PathLike[str]) -> None:
        """Write the model as versioned JSON, which `load_classifier` reads."""
        from wekapriori.results.stored import save

        save(file, self.to_dict())

    def __repr__(self) -> str:
        return f"<Classifier of {len(self.rules):,} rules for {printable(self.target.name)}>"

    def read(
        self, data: Source, options: ReadOptions, every_row: bool = True, kept: Sequence[str] = ()
    ) -> Table:
        """Predictions line up with the input, so they are made for its empty rows too.

        Ids and the `kept` columns are read just as they are written.
        """
        progress.report("predicting")
        known = (*self.features, self.target)
        carried = [name for name in (*self.ids, *kept) if name not in (a.name for a in known)]
        own = {"nominal": [*listed(self.reading.get("nominal")), *carried], "where": None}
        like = replace(
            Items.of_attributes((*known, *(Nominal(name, ()) for name in carried))),
            reading={**self.reading, **own, **({"ignore": None} if kept else {})},
        )
        with budget.scope():
            return _as_table(load_like(data, like, options, every_row))

    def cases(self, table: Table) -> Cases:
        number = {self._items.pair(item): item for item in range(len(self._items))}
        longest = max((len(rule.conditions) for rule in self.rules), default=0)
        members = np.full((len(self.rules), longest), -1)
        for row, rule in zip(members, self.rules):
            row[: len(rule.conditions)] = [number[pair] for pair in rule.conditions]
        needed = set(self._items.column[members[members >= 0]].tolist())
        return self._judge(LocalRows(conform(table, self._items, needed), self._items), members)

    def strongest_rules(self, cases: Cases) -> list[ClassRule]:
        counts = self.default.class_counts
        defaults = [self.default._replace(label=c, correct=n) for c, n in zip(self.classes, counts)]
        pairs = zip(cases.strongest.tolist(), cases.predicted.tolist())
        return [self.rules[at] if at < len(self.rules) else defaults[own] for at, own in pairs]

    def counted_rules(self, cases: Cases) -> list[tuple[ClassRule, ...]]:
        return [tuple(self.rules[at] for at in own.nonzero()[0].tolist()) for own in cases.counted]

    @abstractmethod
    def _judge(self, rows: LocalRows, members: Array) -> Cases: ...

    @cached_property
    def _items(self) -> Items:
        return Items.of_attributes((*self.features, self.target))


def table_of(data: Source, reading: Settings) -> Table:
    return _as_table(load_for_job(data, reading._replace(needs_table=True, keeps_zeros=True)))


def _as_table(table: Data) -> Table:
    if not isinstance(table, Table):
        raise InputError("a classifier needs a table with a class column, not baskets")
    return table

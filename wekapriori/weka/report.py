"""Weka's report of one cycle of the descent."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wekapriori.base.arrays import Array, run_slices
from wekapriori.results import Itemsets, Rules
from wekapriori.rules.measures import Counts
from wekapriori.weka.measures import WEKA_METRICS
from wekapriori.weka.settings import Descent
from wekapriori.weka.versions import WekaVersion
from wekapriori.write.sheet import Piece, formatted, lines

NOTHING_FOUND = "\nNo large itemsets and rules found!\n"

SHORT_NAMES = {"confidence": "conf", "lift": "lift", "leverage": "lev", "conviction": "conv"}
_DELIMITED_HEADER = "Number,Premise,Premise Support,Consequence,Consequence Support,Confidence"


class Style(NamedTuple):
    """The flags that change the report, but not the search."""

    list_itemsets: bool = False
    verbose: bool = False
    delimiters: str = ""  # two characters, or none


class Report(NamedTuple):
    descent: Descent
    style: Style
    support: float
    instances: int
    cycles: int
    itemsets: Itemsets
    pairs: Rules | None  # with class rules, every large pair of premise and label
    rules: Rules

    @property
    def is_empty(self) -> bool:
        return self.itemsets.catalog.longest < 2 and not len(self.rules)

    def pieces(self) -> Iterator[str]:
        if self.is_empty:
            yield NOTHING_FOUND
            return
        descent, number = self.descent, self.descent.version.format
        yield "\nApriori\n=======\n\n"
        yield f"Minimum support: {number(self.support, 2)} ({self.instances} instances)\n"
        yield f"Minimum metric <{descent.metric}>: {number(descent.min_metric, 2)}\n"
        if descent.significance is not None:
            yield f"Significance level: {number(descent.significance, 2)}\n"
        yield f"Number of cycles performed: {self.cycles}\n\nGenerated sets of large itemsets:\n"
        yield from self._levels()
        yield "\nBest rules found:\n\n"
        if self.style.delimiters:
            further = "" if descent.class_rules else ",Lift,Leverage,LeverageT,Conviction"
            yield f"{_DELIMITED_HEADER}{further}\n"
        yield from lines(len(self.rules), self._rule_pieces)

    def _levels(self) -> Iterator[str]:
        pairs = self.pairs
        if pairs is None:
            listed = self.itemsets.sort() if self.style.list_itemsets else self.itemsets
        else:
            listed = pairs.premises

        for length, level in enumerate(run_slices(listed.length), 1):

            def entries(at: slice, first: int = level.start) -> list[Piece]:
                at = slice(first + at.start, first + at.stop)
                entry = _side(listed.view(at), " ", " {}\n")
                if pairs is not None:
                    items, part = pairs.items, pairs.view(at)
                    label = part.consequences.members()[:, 0]
                    entry.append(
                        formatted(label - items.starts[items.column[label]], "{}  ".format)
                    )
                    entry.append(formatted(part.count, "{}\n".format))
                return entry

            yield f"\nSize of set of large itemsets L({length}): {level.stop - level.start}\n"
            if self.style.list_itemsets:
                yield f"\nLarge Itemsets L({length}):\n"
                yield from lines(level.stop - level.start, entries)

    def _rule_pieces(self, at: slice) -> list[Piece]:
        rules, delimiters = self.rules.view(at), self.style.delimiters
        counts = rules.counts()
        if delimiters:
            x, y = delimiters[0].replace("{", "{{").replace("}", "}}"), delimiters[1]
            after_number, after_premise, both = delimiters[0], f"{x}{{}}{x}", f"{x}{{}}"
        else:
            y, after_number, after_premise, both = " ", ". ", " {} ==> ", " {}    "
        return [
            *_rule_numbers(at, self.descent.num_rules, after_number),
            *_side(rules.premises, y, after_premise),
            rules.consequences.joined(y),
            formatted(counts.r, both.format),
            *self._tail(counts),
        ]

    def _tail(self, counts: Counts) -> list[Piece]:
        descent, version = self.descent, self.descent.version
        is_plain = descent.metric == "confidence" and descent.significance is None
        is_short = is_plain and not self.style.delimiters and not version.always_lists_all_metrics
        metrics = ["confidence"] if descent.class_rules or is_short else list(WEKA_METRICS)
        pieces: list[Piece] = []
        for metric in metrics:
            values = WEKA_METRICS[metric](counts)
            before, after, rows_before, rows_after = self._punctuation(metric, len(metrics) > 1)
            end = "\n" if metric == metrics[-1] else ""
            texts, position = two_decimals(values, version)
            pieces.append((before + texts + (after + end), position))
            if metric == "leverage":
                texts, position = formatted((values * counts.n).astype(np.int64), str)
                pieces.append((rows_before + texts + rows_after, position))
        return pieces

    def _punctuation(self, metric: str, among_others: bool) -> tuple[str, str, str, str]:
        """What stands before and after a metric's value, and around leverage's number of rows."""
        if delimiters := self.style.delimiters:
            return delimiters[0], "", delimiters[0], ""
        is_first = metric == "confidence"
        is_marked = among_others and metric == self.descent.metric
        if is_first and not self.descent.version.always_lists_all_metrics:
            is_marked = False
        opening = ("<" if is_first else "< ") if is_marked else ""
        closing = ">" if is_marked else ""
        before = f"{'' if is_first else ' '}{opening}{SHORT_NAMES[metric]}:("
        return before, ")" if metric == "leverage" else ")" + closing, " [", "]" + closing


def _side(itemsets: Itemsets, between_items: str, count_template: str) -> list[Piece]:
    return [itemsets.joined(between_items), formatted(itemsets.count, count_template.format)]


def _rule_numbers(at: slice, num_rules: int, after: str) -> list[Piece]:
    """Right-aligned numbers in two pieces, the thousands and the rest, since few of each differ."""
    width = len(str(num_rules)) - (num_rules in (10**3, 10**6, 10**9))
    numbers = np.arange(at.start + 1, at.stop + 1)
    rest = np.where(numbers < 1000, numbers, 1000 + numbers % 1000)
    return [
        formatted(numbers // 1000, lambda k: f"{k:>{max(width - 3, 0)}}" if k else ""),
        formatted(rest, lambda k: (f"{k:>{width}}" if k < 1000 else str(k)[1:]) + after),
    ]


def two_decimals(values: Array, version: WekaVersion) -> tuple[Array, Array]:
    """Format one value for all that surely round alike, and those near a half one by one."""
    hundredths = np.abs(values) * 100
    nearest = np.rint(hundredths)
    unsure = ((np.abs(hundredths - nearest) > 0.499) | (nearest > 2**30)).nonzero()[0]
    keys = 2 * np.minimum(nearest, 2**30).astype(np.int64) + (values < 0)

    def format_key(key: int) -> str:
        return version.format((-1) ** key * (key // 2 + 0.1) / 100, 2)

    texts, position = formatted(keys, format_key)
    own_texts, own_position = formatted(values.take(unsure), lambda v: version.format(v, 2))
    position[unsure] = len(texts) + own_position
    return np.concatenate([texts, own_texts]), position

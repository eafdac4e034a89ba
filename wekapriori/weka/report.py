"""Weka's report of one cycle of the descent."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wekapriori.base.arrays import Array, run_slices
from wekapriori.options import AprioriOptions
from wekapriori.results.itemsets import Itemsets
from wekapriori.results.rules import Rules
from wekapriori.rules.measures import Counts
from wekapriori.weka.ranking import WEKA_METRICS
from wekapriori.weka.versions import WekaVersion, weka_version
from wekapriori.write.listing import Piece, formatted, lines

NOTHING_FOUND = "\nNo large itemsets and rules found!\n"

SHORT_NAMES = {"confidence": "conf", "lift": "lift", "leverage": "lev", "conviction": "conv"}
_DELIMITED_HEADER = "Number,Premise,Premise Support,Consequence,Consequence Support,Confidence"


class Report(NamedTuple):
    options: AprioriOptions
    support: float
    instances: int  # the least count, as it is printed
    cycles: int
    itemsets: Itemsets
    frequent_rules: Rules | None  # with class rules, every frequent pair of premise and label
    rules: Rules

    @property
    def is_empty(self) -> bool:
        return self.itemsets._store.longest < 2 and not len(self.rules)

    @property
    def _delimiters(self) -> str:
        """As in Weka, anything but two characters is passed over."""
        return self.options.delimiters if len(self.options.delimiters) == 2 else ""

    def pieces(self) -> Iterator[str]:
        if self.is_empty:
            yield NOTHING_FOUND
            return
        options, number = self.options, weka_version(self.options).format
        yield "\nApriori\n=======\n\n"
        yield f"Minimum support: {number(self.support, 2)} ({self.instances} instances)\n"
        yield f"Minimum metric <{options.metric_name}>: {number(options.threshold, 2)}\n"
        if options.significance_level is not None:
            yield f"Significance level: {number(options.significance_level, 2)}\n"
        yield f"Number of cycles performed: {self.cycles}\n\nGenerated sets of large itemsets:\n"
        yield from self._levels()
        yield "\nBest rules found:\n\n"
        if self._delimiters:
            further = "" if options.class_rules else ",Lift,Leverage,LeverageT,Conviction"
            yield f"{_DELIMITED_HEADER}{further}\n"
        yield from lines(len(self.rules), self._rule_pieces)

    def _levels(self) -> Iterator[str]:
        frequent_rules = self.frequent_rules
        if frequent_rules is None:
            listed = self.itemsets.sort() if self.options.list_itemsets else self.itemsets
        else:
            listed = frequent_rules.premises

        for length, level in enumerate(run_slices(listed.length), 1):

            def entries(at: slice, first: int = level.start) -> list[Piece]:
                at = slice(first + at.start, first + at.stop)
                entry = _side(listed._view(at), " ", " {}\n")
                if frequent_rules is not None:
                    items, part = frequent_rules._items, frequent_rules._view(at)
                    item = part.consequences._members()[:, 0]
                    label = item - items.starts[items.column[item]]
                    entry += [formatted(label, "{}  ".format), formatted(part.count, "{}\n".format)]
                return entry

            yield f"\nSize of set of large itemsets L({length}): {level.stop - level.start}\n"
            if self.options.list_itemsets:
                yield f"\nLarge Itemsets L({length}):\n"
                yield from lines(level.stop - level.start, entries)

    def _rule_pieces(self, at: slice) -> list[Piece]:
        rules, delimiters = self.rules._view(at), self._delimiters
        counts = rules._counts()
        if delimiters:
            field = delimiters[0].replace("{", "{{").replace("}", "}}")
            between_items = delimiters[1]
            after_number, after_premise, both = delimiters[0], f"{field}{{}}{field}", f"{field}{{}}"
        else:
            between_items, after_number, after_premise, both = " ", ". ", " {} ==> ", " {}    "
        return [
            *_rule_numbers(at, self.options.num_rules, after_number),
            *_side(rules.premises, between_items, after_premise),
            rules.consequences._joined(between_items),
            formatted(counts.r, both.format),
            *self._tail(counts),
        ]

    def _tail(self, counts: Counts) -> list[Piece]:
        options, version = self.options, weka_version(self.options)
        is_plain = options.metric_name == "confidence" and options.significance_level is None
        is_short = is_plain and not self._delimiters and not version.always_lists_all_metrics
        metrics = ["confidence"] if options.class_rules or is_short else list(WEKA_METRICS)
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
        if delimiters := self._delimiters:
            return delimiters[0], "", delimiters[0], ""
        is_first = metric == "confidence"
        is_marked = among_others and metric == self.options.metric_name
        if is_first and not weka_version(self.options).always_lists_all_metrics:
            is_marked = False
        opening = ("<" if is_first else "< ") if is_marked else ""
        closing = ">" if is_marked else ""
        before = f"{'' if is_first else ' '}{opening}{SHORT_NAMES[metric]}:("
        return before, ")" if metric == "leverage" else ")" + closing, " [", "]" + closing


def _side(itemsets: Itemsets, between_items: str, count_template: str) -> list[Piece]:
    return [itemsets._joined(between_items), formatted(itemsets.count, count_template.format)]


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
    exact_texts, exact_position = formatted(values.take(unsure), lambda v: version.format(v, 2))
    position[unsure] = len(texts) + exact_position
    return np.concatenate([texts, exact_texts]), position

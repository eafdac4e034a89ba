"""Weka's report of one cycle of the descent."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wekapriori.arrays import Array, factorize, order_by, run_slices
from wekapriori.mine.catalog import Catalog
from wekapriori.rules.make import RuleBlock, RuleSource
from wekapriori.rules.metrics import WEKA_METRICS, Counts
from wekapriori.versions import WekaVersion
from wekapriori.write.sheet import Piece, formatted, lines

NOTHING_FOUND = "\nNo large itemsets and rules found!\n"

_SHORT_NAMES = {"confidence": "conf", "lift": "lift", "leverage": "lev", "conviction": "conv"}
_DELIMITED_HEADER = "Number,Premise,Premise Support,Consequence,Consequence Support,Confidence"


class Style(NamedTuple):
    """The options that show in a report."""

    version: WekaVersion
    num_rules: int
    metric: str
    min_metric: float
    significance: float | None
    class_rules: bool
    list_itemsets: bool
    delimiters: str  # two characters, or none


class Report(NamedTuple):
    style: Style
    support: float
    instances: int
    cycles: int
    source: RuleSource
    large: RuleBlock | None  # with class rules, every large pair of premise and label
    rules: RuleBlock

    @property
    def is_empty(self) -> bool:
        has_pairs = len(self.source.premises.lattice.levels) > 2
        return not has_pairs and not self.rules.size

    def pieces(self) -> Iterator[str]:
        if self.is_empty:
            yield NOTHING_FOUND
            return
        style, number = self.style, self.style.version.format
        yield "\nApriori\n=======\n\n"
        yield f"Minimum support: {number(self.support, 2)} ({self.instances} instances)\n"
        yield f"Minimum metric <{style.metric}>: {number(style.min_metric, 2)}\n"
        if style.significance is not None:
            yield f"Significance level: {number(style.significance, 2)}\n"
        yield f"Number of cycles performed: {self.cycles}\n\nGenerated sets of large itemsets:\n"
        yield from self._levels()
        yield "\nBest rules found:\n\n"
        if style.delimiters:
            further = "" if style.class_rules else ",Lift,Leverage,LeverageT,Conviction"
            yield f"{_DELIMITED_HEADER}{further}\n"
        yield from lines(self.rules.size, self._rule_pieces)

    def _levels(self) -> Iterator[str]:
        catalog, large = self.source.premises, self.large
        ids = np.arange(1, len(catalog.counts)) if large is None else large.premise
        if self.style.list_itemsets and large is not None:
            large = large.take(order_by(class_rule_keys(self.source, large)))
            ids = large.premise
        elif self.style.list_itemsets:
            ids = ids.take(catalog.ranks(ids).argsort())

        for length, level in enumerate(run_slices(catalog.lengths(ids)), 1):

            def entries(at: slice, first: int = level.start) -> list[Piece]:
                at = slice(first + at.start, first + at.stop)
                entry = _side(catalog, ids[at], " ", " {}\n")
                if large is not None:
                    entry.append(formatted(large.consequence[at] - 1, "{}  ".format))
                    entry.append(formatted(large.count_of_both[at], "{}\n".format))
                return entry

            yield f"\nSize of set of large itemsets L({length}): {level.stop - level.start}\n"
            if self.style.list_itemsets:
                yield f"\nLarge Itemsets L({length}):\n"
                yield from lines(level.stop - level.start, entries)

    def _rule_pieces(self, at: slice) -> list[Piece]:
        style, block = self.style, RuleBlock(*(array[at] for array in self.rules))
        counts = self.source.counts(block)
        if style.delimiters:
            x, y = style.delimiters[0], style.delimiters[1]
            x = x.replace("{", "{{").replace("}", "}}")
            after_number, after_premise, both = style.delimiters[0], f"{x}{{}}{x}", f"{x}{{}}"
        else:
            y, after_number, after_premise, both = " ", ". ", " {} ==> ", " {}    "
        consequences = self.source.consequences
        return [
            *_rule_numbers(at, style.num_rules, after_number),
            *_side(self.source.premises, block.premise, y, after_premise),
            consequences.build(block.consequence, consequences.items.names, y.join),
            formatted(counts.r, both.format),
            *self._tail(counts),
        ]

    def _tail(self, counts: Counts) -> list[Piece]:
        style = self.style
        is_plain = style.metric == "confidence" and style.significance is None
        is_short = is_plain and not style.delimiters and not style.version.always_lists_all_metrics
        metrics = ["confidence"] if style.class_rules or is_short else list(WEKA_METRICS)
        pieces: list[Piece] = []
        for metric in metrics:
            values = WEKA_METRICS[metric](counts)
            before, after, rows_before, rows_after = self._punctuation(metric, len(metrics) > 1)
            end = "\n" if metric == metrics[-1] else ""
            texts, position = _two_decimals(values, style.version)
            pieces.append((before + texts + (after + end), position))
            if metric == "leverage":
                texts, position = formatted((values * counts.n).astype(np.int64), str)
                pieces.append((rows_before + texts + rows_after, position))
        return pieces

    def _punctuation(self, metric: str, among_others: bool) -> tuple[str, str, str, str]:
        """What stands before and after a metric's value, and around leverage's number of rows."""
        style = self.style
        if style.delimiters:
            return style.delimiters[0], "", style.delimiters[0], ""
        is_first = metric == "confidence"
        is_marked = among_others and metric == style.metric
        if is_first and not style.version.always_lists_all_metrics:
            is_marked = False
        opening = ("<" if is_first else "< ") if is_marked else ""
        closing = ">" if is_marked else ""
        before = f"{'' if is_first else ' '}{opening}{_SHORT_NAMES[metric]}:("
        return before, ")" if metric == "leverage" else ")" + closing, " [", "]" + closing


def class_rule_keys(source: RuleSource, block: RuleBlock) -> list[Array]:
    """Weka's order of class rules: by length, first item, class label, and the other items."""
    unique, position = factorize(block.premise)
    first_item = source.premises.members(unique)[:, :1].reshape(-1).take(position)
    ranks = source.premises.ranks(block.premise)
    return [source.premises.lengths(block.premise), first_item, block.consequence, ranks]


def _side(catalog: Catalog, ids: Array, between_items: str, count_template: str) -> list[Piece]:
    items = catalog.build(ids, catalog.items.names, between_items.join)
    return [items, formatted(catalog.counts.take(ids), count_template.format)]


def _rule_numbers(at: slice, num_rules: int, after: str) -> list[Piece]:
    """Right-aligned numbers in two pieces, the thousands and the rest, since few of each differ."""
    width = len(str(num_rules)) - (num_rules in (10**3, 10**6, 10**9))
    numbers = np.arange(at.start + 1, at.stop + 1)
    rest = np.where(numbers < 1000, numbers, 1000 + numbers % 1000)
    return [
        formatted(numbers // 1000, lambda k: f"{k:>{max(width - 3, 0)}}" if k else ""),
        formatted(rest, lambda k: (f"{k:>{width}}" if k < 1000 else str(k)[1:]) + after),
    ]


def _two_decimals(values: Array, version: WekaVersion) -> tuple[Array, Array]:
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

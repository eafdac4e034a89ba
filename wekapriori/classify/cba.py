"""CBA (Liu, Hsu and Ma, 1998): mine class rules, put them in order of precedence, and prune."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from wekapriori.base import progress
from wekapriori.base.arrays import Array, slices
from wekapriori.classify.kinds import RuleList
from wekapriori.classify.model import ClassRule
from wekapriori.mine.count.bitmaps import count_bits, n_words
from wekapriori.mine.count.rows import LocalRows
from wekapriori.mine.forecast import TooManyItemsetsError
from wekapriori.options import TrainingOptions
from wekapriori.results.itemsets import Itemsets
from wekapriori.results.rules import Rules, rules_of
from wekapriori.rules.measures import least_count, log_likelihood_gain
from wekapriori.rules.search import RuleSearch

_MAX_LENGTH, _MIN_SUPPORT, _MIN_CONFIDENCE = 4, 0.01, 0.5
_MAX_CANDIDATES = 2_000_000  # of one level
_MAX_WORK = 4_000_000_000  # those candidates times the words of a bitmap


class Kept(NamedTuple):
    """A rule that coverage keeps, and the training rows of each class around it."""

    position: int
    decided: Array  # the rows that it is the first to match
    left: Array  # the rows that no rule up to it matches


def rule_list(rows: LocalRows, position: int, options: TrainingOptions) -> RuleList:
    """The classifier for the column at `position`."""
    rules, notices = _candidates(rows, position, options)
    items, attributes = rows.items, rows.items.attributes
    classes, class_bitmaps = attributes[position].labels, rows.bitmaps(items.in_column(position))
    labels = rules.consequences._members().reshape(-1) - items.starts[position]
    is_guarded = options.pruning != "none"
    covering = _cover(rows, rules.premises, labels, class_bitmaps, is_guarded)
    kept = _cut_off(list(islice(covering, options.max_rules)), labels)

    def class_rule(members: Array, label: int, counts: Array) -> ClassRule:
        return ClassRule.of(items, members[members >= 0].tolist(), classes, label, counts.tolist())

    positions = [k.position for k in kept]
    members = rules.premises[positions]._members()
    counts = [count_bits(cover & class_bitmaps) for cover in rows.all_covers(members)]
    left = kept[-1].left if kept and kept[-1].left.any() else count_bits(class_bitmaps)
    used = items.columns_of(members)
    return RuleList(
        features=tuple(attributes[at] for at in sorted(used)),
        target=attributes[position],
        rules=tuple(map(class_rule, members, labels[positions], counts)),
        default=class_rule(members[:0].ravel(), int(left.argmax()), left),
        notices=notices,
    )


def _candidates(
    rows: LocalRows, position: int, options: TrainingOptions
) -> tuple[Rules, tuple[str, ...]]:
    """Class rules in order of precedence, and a notice if they had to be kept short."""
    min_support = _MIN_SUPPORT if options.min_support is None else options.min_support
    min_count = least_count(rows.n_rows, min_support)
    min_confidence = _MIN_CONFIDENCE if options.min_confidence is None else options.min_confidence
    max_length = options.max_length
    single_bins = [i for i, a in enumerate(rows.items.attributes) if a.cuts == ()]
    labels, excluded = rows.items.in_column(position), rows.items.starts[single_bins]
    search = RuleSearch(rows, labels, excluded=excluded)
    affordable = _MAX_WORK // n_words(rows.n_rows), 8 * _MAX_CANDIDATES // len(search.targets)
    most = None if max_length else min(_MAX_CANDIDATES, *affordable)
    length = max_length or _MAX_LENGTH
    while True:
        try:
            source = search.source(min_count, min_confidence, length, 1, most)
            break
        except TooManyItemsetsError:
            length -= 1
    notice = f"the table is wide, so rules have at most {length} items; see `max_length`"
    # A redundant rule comes after its generalisation, which leaves it nothing to cover.
    rules = rules_of(source, source.collect()).non_redundant().sort("confidence")
    return rules, (notice,) if length < (max_length or _MAX_LENGTH) else ()


def _cover(
    rows: LocalRows, premises: Itemsets, labels: Array, class_bitmaps: Array, guarded: bool
) -> Iterator[Kept]:
    """Take the rules in turn, and keep each that is right about a row that is still uncovered.

    If `guarded`, a rule must also meet Akaike's criterion on those rows: it must explain them
    better than its class's overall share does, by more than one nat for each of its conditions.
    """
    left = count_bits(class_bitmaps)
    shares, uncovered = left / left.sum(), np.bitwise_or.reduce(class_bitmaps)
    lengths = premises.length
    for part in slices(len(premises), 2**12):
        progress.report(f"pruning: {left.sum():,} rows left")
        for block, covers in rows.covers(premises._view(part)._members()):
            at = np.arange(block.start, block.stop) + part.start
            while len(at):
                covers &= uncovered
                right = count_bits(covers & class_bitmaps.take(labels[at], axis=0))
                is_useful = right > 0
                if guarded:
                    matched, share = count_bits(covers), shares[labels[at]]
                    is_useful &= right > matched * share
                    is_useful &= log_likelihood_gain(right, matched, share) > lengths[at]
                if not is_useful.any():
                    break
                first = int(is_useful.argmax())
                decided = count_bits(class_bitmaps & covers[first])
                uncovered, left = uncovered & ~covers[first], left - decided
                yield Kept(int(at[first]), decided, left)
                if not left.any():
                    return
                later = first + 1 + right[first + 1 :].nonzero()[0]
                at, covers = at.take(later), covers.take(later, axis=0)


def _cut_off(kept: list[Kept], labels: Array) -> list[Kept]:
    """As many rules as give the fewest errors, with the commonest class left as the default."""
    rule_errors = np.cumsum([k.decided.sum() - k.decided[labels[k.position]] for k in kept])
    default_errors = [k.left.sum() - k.left.max() for k in kept]
    return kept and kept[: int((rule_errors + default_errors).argmin()) + 1]

"""A few rules worth reading, with no thresholds to guess."""

import math
from collections.abc import Iterable
from typing import Self

import numpy as np

from wekapriori.api.prepare import Front, check_support
from wekapriori.base.arrays import Array
from wekapriori.base.data import Data
from wekapriori.base.errors import InputError, check_fraction, check_whole
from wekapriori.base.names import Names, printable
from wekapriori.base.options import BinMethod, DecimalMark, Layout
from wekapriori.base.progress import Progress
from wekapriori.mine.count.bitmaps import count_bits
from wekapriori.mine.count.rows import LocalRows
from wekapriori.mine.forecast import TooManyItemsetsError
from wekapriori.read import Source
from wekapriori.results import Rules
from wekapriori.rules.make import RuleSource
from wekapriori.rules.measures import least_count, lift
from wekapriori.rules.search import RuleSearch
from wekapriori.select import diverse
from wekapriori.write import formats

_LEAST_COUNT = 3
_MAX_CANDIDATES = 200_000  # of one level; past it the floor is raised
_MAX_LENGTH = 4
_LEAST_LIFT = 1.2  # without a target
_TEXT_COLUMNS = ("count", "confidence", "lift")
_HOLDOUT_COLUMNS = ("count", "premise_count", "confidence", "lift")


class Shortlist(Rules):
    """Rules in the order in which they were picked. `settings` says what was chosen."""

    @property
    def new_rows(self) -> Array:
        """For each rule, the rows that hold both its sides and those of no earlier rule."""
        return self.extras["new_rows"]

    def _counted_on(self, rows: LocalRows) -> Self:
        members = self.members()
        covers = np.vstack(
            [np.zeros_like(rows.everywhere()), *(c for _, c in rows.covers(members))]
        )
        explained = count_bits(np.bitwise_or.accumulate(covers))
        return super()._counted_on(rows).with_columns(new_rows=np.diff(explained))

    def __str__(self) -> str:
        heading = "".join(f"{name}: {printable(text)}\n" for name, text in self.settings.items())
        if not len(self):
            return f"{heading}\nFound nothing: no rule is stronger than chance would make it."
        sheet = self.sheet()
        names = [*_TEXT_COLUMNS, *(name for name in self.extras if name != "holdout_premise_count")]
        table = formats.text(sheet._replace(numbers={name: sheet.numbers[name] for name in names}))
        return f"{heading}\n{''.join(table)}".strip("\n")


def best_rules(
    data: Source,
    num_rules: int = 10,
    *,
    target: Names = None,
    require: Names = None,
    exclude: Names = None,
    holdout: float | None = None,
    seed: int = 1,
    min_support: float | None = None,
    min_count: int | None = None,
    max_length: int | None = None,
    zero_as_missing: bool = False,
    class_column: int | str | None = None,
    discretize: BinMethod = "frequency",
    bins: int = 3,
    layout: Layout | None = None,
    basket: Names = None,
    item: Names = None,
    header: bool | None = None,
    sheet: str | None = None,
    ignore: Names = None,
    nominal: Names = None,
    where: Names = None,
    missing: Names = None,
    decimal: DecimalMark | None = None,
    as_is: bool = False,
    encoding: str = "utf-8",
    item_names: Iterable[object] | None = None,
    max_memory: int | str | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> Shortlist:
    """Up to `num_rules` short rules that are strong, well supported and about different rows.

    Parameters
    ----------
    data
        Anything that `load` takes.
    target
        Items or columns; each consequence is one of those items.
    require, exclude
        Items that every premise has; items or columns that none has.
    holdout, seed
        Keep this fraction of the rows aside, drawn with this seed, and count each rule on it too.
    min_support, min_count, max_length
        Limits of the search, which are otherwise chosen from the data.
    zero_as_missing
        A column's first label, or its no, is no item.
    discretize, bins, class_column
        How numeric columns are cut, and into how many bins. The class is a name or a number from 1.
    layout, basket, item, header, sheet, ignore, nominal, where, missing, decimal, as_is, encoding,
    item_names, max_memory, threads, progress
        As in `load`.
    """
    front = Front.of(locals())
    check_whole("num_rules", num_rules)
    check_whole("max_length", max_length, least=2)
    check_whole("seed", seed, least=0)
    is_support_given = min_support is not None or min_count is not None
    if is_support_given:
        check_support(min_support, min_count)

    with front.running():
        mined, held_out = _split(front.load(data), holdout, seed)
        rows = front.bin(mined)
        search = RuleSearch.by_name(rows, target, require, exclude, zero_as_missing)
        length = max_length or max(_MAX_LENGTH, len(search.required) + 2)
        if is_support_given:
            count = least_count(rows.n_rows, min_support, min_count)
            source = search.source(count, 0, length, max_consequence=1)
        else:
            count, length, source = _lowest_affordable(search, length)

        rules, simpler = _candidates(search, source, length)
        picks, new_rows = diverse.pick(
            rows, rules.members(), rules.consequences.ids, rules.counts(), simpler, num_rules
        )
        picked = rules[picks]
        shortlist = Shortlist(picked.premises, picked.consequences, picked.count)
        shortlist.family = search.family(source, count, length, 1)
        shortlist = shortlist.with_columns(new_rows=new_rows)
        if held_out is not None:
            checked = shortlist.evaluate(held_out)
            columns = {f"holdout_{name}": getattr(checked, name) for name in _HOLDOUT_COLUMNS}
            shortlist = shortlist.with_columns(**columns)

    settings = {
        "rows": f"{len(mined):,}" + (f", and {len(held_out):,} held out" if held_out else "")
    }
    if search.labels:
        shares = [
            f"{rows.items.names[i]} ({rows.item_counts[i] / len(mined):.1%})" for i in search.labels
        ]
        settings["target"] = ", ".join(shares[:10]) + (", ..." if len(shares) > 10 else "")
    settings |= {"--min-count": str(count), "--max-length": str(length)}
    if any(attribute.cuts is not None for attribute in rows.items.attributes):
        settings["--discretize"] = discretize
        settings |= {} if discretize == "mdl" else {"--bins": str(bins)}
    shortlist.settings = settings
    return shortlist


def _split(data: Data, holdout: float | None, seed: int) -> tuple[Data, Data | None]:
    if not holdout:
        return data, None
    check_fraction("holdout", holdout)
    n_held = round(holdout * len(data))
    if not 0 < n_held < len(data):
        raise InputError(f"`holdout={holdout:g}` of {len(data):,} rows leaves one part empty")
    shuffled = np.random.default_rng(seed).permutation(len(data))
    return data.take(np.sort(shuffled[n_held:])), data.take(np.sort(shuffled[:n_held]))


def _lowest_affordable(search: RuleSearch, length: int) -> tuple[int, int, RuleSource]:
    """The least count and the most items of a search that is small, and its rules.

    First the items that nearly all rows hold go, for they multiply the itemsets and say little.
    Then the count rises, as long as the commoner items stay large; then rules get shorter.
    """
    counts, n_rows = search.rows.item_counts, search.rows.n_rows
    is_common = counts * _LEAST_LIFT > n_rows
    telling = counts[~is_common & (counts >= _LEAST_COUNT)]
    sizes = [rows.n_rows for rows in search.targets if rows.n_rows]
    start = math.sqrt(min(sizes)) / 2 if sizes else math.sqrt(n_rows)
    if len(telling):
        start = min(start, float(np.quantile(telling, 0.9)) / 2)
    count, ceiling = (
        max(_LEAST_COUNT, math.ceil(start)),
        min(telling.max(initial=0), *sizes or [n_rows]),
    )
    shortest = len(search.required) + 2
    while True:
        is_last_try = length <= shortest and 3 * count > ceiling and not is_common.any()
        try:
            most = None if is_last_try else _MAX_CANDIDATES
            return min(count, n_rows), length, search.source(min(count, n_rows), 0, length, 1, most)
        except TooManyItemsetsError:
            if is_common.any():
                search.leave_out(is_common.nonzero()[0])
                is_common[:] = False
            elif 3 * count <= ceiling:
                count = math.ceil(1.5 * count)
            else:
                length -= 1


def _candidates(search: RuleSearch, source: RuleSource, length: int) -> tuple[Rules, Array]:
    """The rules that are no accidents and beat their simpler ones, and the confidence of those."""
    rules = Rules.of(
        source, source.collect(lambda block: block.where(lift(source.counts(block)) > 1))
    )
    is_strong = rules.lift >= (1 if search.labels else _LEAST_LIFT)
    n_items = int(
        (source.premises.lengths(np.arange(len(source.premises))) == len(search.required) + 1).sum()
    )
    n_consequences = len(search.labels) if search.labels else n_items
    lengths = range(length + 1)
    n_possible = (
        np.array([float(math.comb(n_items, k)) for k in lengths]) * n_consequences * (length - 1)
    )
    chosen_length = rules.premises.length - len(search.required)
    is_sound = diverse.is_no_accident(rules.counts(), n_possible.take(chosen_length))
    simpler = rules.simpler_confidence()
    keep = is_sound & is_strong & (rules.confidence > simpler)
    return rules[keep], simpler[keep]

"""The signs of a log, which has a row for each item of each basket."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain

import numpy as np

from wekapriori.base.arrays import share
from wekapriori.base.errors import InputError, either, shown
from wekapriori.read import grammar
from wekapriori.read.grammar import NO_ITEMS
from wekapriori.read.guess.evidence import (
    MEASURE_NAMES,
    SAMPLED_ROWS,
    Evidence,
    Profile,
    Reading,
    spread,
    words_of,
)
from wekapriori.read.guess.lists import several_choices

_ID = r"(?: ?(?:id|no|nr|num|number|code|key|ref|#))?"
_BASKET = re.compile(
    r"(?:id |no |num |kode )?(?:sales? )?"
    r"(?:basket|order|transaction|trans|txn|trx|tx|tid|t id|invoice|receipt|bill|ticket|cart|"
    rf"session|purchase|bon|beleg|bestellung|pedido|factura|commande|transaksi)s?{_ID}"
)
_PERSON = re.compile(
    rf"(?:id )?(?:customer|cust|member|user|client|household|buyer|shopper|visitor){_ID}"
)
_ITEM = re.compile(
    r"(?:id |nama )?(?:line ?)?"
    r"(?:item|product|prod|article|artikel|sku|stock|goods|description|movie|artist|book|page|song|"
    r"track|ingredient|produit|produ[kc]to?|barang)"
    r" ?s?(?: ?(?:name|title|desc|description|label))?" + _ID
)
QUANTITY = re.compile(r"(?:\w+ )?(?:quantity|qty|units|menge|anzahl|cantidad)(?: \w+)?")


def columns_of_a_log(names: Sequence[str]) -> list[int]:
    """If a heading names a basket and an item, the columns that the signs will need whole."""
    words = list(map(words_of, names))
    keys = [at for at, name in enumerate(words) if _BASKET.fullmatch(name)]
    keys = keys or [at for at, name in enumerate(words) if _PERSON.fullmatch(name)]
    items = [at for at, name in enumerate(words) if _ITEM.fullmatch(name)]
    return keys + items if keys and items else []


def names_a_key(column: Profile) -> bool:
    return bool(_BASKET.fullmatch(column.words) or _PERSON.fullmatch(column.words))


def a_named_log(evidence: Evidence) -> Reading | None:
    """One column is named for a basket and one for an item. The others need not be looked at."""
    return a_log(evidence) if columns_of_a_log([c.name for c in evidence.columns]) else None


def a_log(
    evidence: Evidence, keys: Sequence[Profile] = (), item: Profile | None = None
) -> Reading | None:
    """A key recurs, and another column differs within its rows. Either may be given."""
    is_known = bool(keys or item)
    others = [column for column in evidence.columns if column not in keys]
    named = [item] if item else [column for column in others if _ITEM.fullmatch(column.words)]
    for key in keys[:1] or _keys(evidence, [c for c in others if c is not item], bool(named)):
        groups = _Groups(evidence, key)
        items, is_sure = groups.items(named, others, is_known)
        rivals = groups.other_keys() if items and not keys else []
        if len(items) == 1 and is_sure and not rivals:
            return as_log(keys or [key], items[0])
        if items:
            raise question(evidence.columns, [_option(keys or [key]), *rivals], items)
    if is_known:
        raise question(evidence.columns, [_option(keys)], named)
    return None


def levels(evidence: Evidence, keys: list[Profile], items: list[Profile]) -> Reading | None:
    """Several columns of a log, such as department and category. Slots would be numbered."""
    first, second = sorted((set(column.counts) for column in items[:2]), key=len)
    are_named_alike = len({re.sub(r"\d", "", column.title) for column in items}) == 1
    are_slots = are_named_alike and share([text in second for text in first]) > 0.5
    if are_slots or (keys and keys[0].all_differ):
        return None
    if not keys and not any(names_a_key(c) and not c.all_differ for c in evidence.columns):
        return None
    reading = as_log(keys, items[0]) if keys else a_log(evidence, (), items[0])
    return reading and reading._replace(mined=tuple(c.position for c in items), has_levels=True)


def _option(columns: Sequence[Profile]) -> str:
    return ",".join(column.title for column in columns)


def as_log(keys: Sequence[Profile], item: Profile) -> Reading:
    return Reading.of("log", [item], keys, missing=NO_ITEMS)


def first_two(evidence: Evidence) -> Reading:
    """The first two columns, if they look like a basket's id and an item."""
    if len(evidence.columns) < 2:
        raise InputError("`layout='pairs'` needs two columns: a basket's id, then an item")
    key, item, *rest = evidence.columns
    groups = _Groups(evidence, key)
    has_rival = any(
        (_ITEM.fullmatch(c.words) and not _ITEM.fullmatch(item.words))
        or (_BASKET.fullmatch(c.words) and not _BASKET.fullmatch(key.words) and c.recurs)
        for c in (key, *rest)
    )
    is_constant = len(groups.of(item)) > 3 and not groups.varies(item)
    is_no_item = item.is_dates or QUANTITY.fullmatch(item.words) or _BASKET.fullmatch(item.words)
    if has_rival or is_no_item or (rest and (is_constant or key.is_dates)):
        problem = "the first two columns do not look like an id and an item"
        raise question(evidence.columns, [], [], problem)
    return as_log([key], item)


def question(
    columns: Sequence[Profile], baskets: Sequence[str], items: Sequence[Profile], problem: str = ""
) -> InputError:
    names = ", ".join(shown(c.title) for c in columns[:20])
    usual = "this looks like a log with a row for each item, but can be read in several ways"
    problem = problem or usual
    basket = either(*(f"`basket={name!r}`" for name in baskets if name)) or "`basket`"
    item = either(*(f"`item={column.title!r}`" for column in items)) or "`item`"
    return InputError(
        f"{problem}; of the columns {names}, name the basket with {basket} and the item with "
        f"{item}, or give `layout='table'`"
    )


def _keys(evidence: Evidence, columns: list[Profile], has_named_item: bool) -> Iterator[Profile]:
    """The columns that may name a basket, the surest first."""
    groups_the_rows = partial(_groups_the_rows, has_company=len(evidence.columns) > 2)
    baskets = [column for column in columns if _BASKET.fullmatch(column.words)]
    yield from sorted(filter(groups_the_rows, baskets), key=lambda column: -column.n_distinct)
    if not has_named_item and len(columns) > 4:
        return
    others = [c for c in columns if c not in baskets and not _ITEM.fullmatch(c.words)]
    named = [column for column in others if names_a_key(column) or column.is_named_as_id]
    yield from filter(groups_the_rows, sorted(named, key=lambda column: not names_a_key(column)))
    if has_named_item or len(columns) == 2 or not evidence.has_header:
        first = next((column for column in columns[:2] if not column.is_dates), None)
        if first in {*others} - {*named} and first and _looks_like_a_key(first, columns[-1]):
            yield first


def _groups_the_rows(column: Profile, has_company: bool) -> bool:
    """One id that was entered twice does not make a log of a table."""
    n_repeats = column.n_filled - column.n_distinct
    is_a_category = column.n_distinct < max(2, min(column.n_rows / 200, 5))
    return n_repeats > 0.05 * column.n_rows * has_company and not is_a_category


def _looks_like_a_key(column: Profile, last: Profile) -> bool:
    """Numbers from 0 or 1 up, long numbers or codes, and not ages or the items of short baskets."""
    recurs_enough = len(column.filled) >= 10 and column.n_distinct <= 0.8 * column.n_rows
    if not recurs_enough or column.words in MEASURE_NAMES:
        return False
    is_apart = share([text in column.counts for text in last.counts]) < 0.5
    if not column.is_numbers:
        return is_apart and all(re.search(r"\d", text) for text in column.counts)
    counts_up = column.numbers.min() in (0, 1) and column.numbers.max() <= 1.1 * column.n_distinct
    is_long = column.numbers.min() >= 100 and not last.is_measure
    may_be_key = column.is_whole and (is_apart or not last.is_measure or bool(column.name))
    return may_be_key and (counts_up or (is_long and is_apart))


class _Groups:
    """The rows of some baskets that have several, if `key` names the baskets."""

    def __init__(self, evidence: Evidence, key: Profile) -> None:
        self._evidence, self._key, cells = evidence, key, key.cells.distinct()
        rows, sizes = np.arange(key.n_rows), cells.counts()
        if key.n_rows > SAMPLED_ROWS and len(several := np.flatnonzero(sizes > 1)):
            is_chosen = np.zeros(len(sizes), bool)
            n_baskets = max(int(SAMPLED_ROWS / sizes[several].mean()), 8)
            is_chosen[several[spread(len(several), n_baskets)]] = True
            rows = np.flatnonzero(is_chosen.take(cells.codes))
        rows = rows.take(spread(len(rows), 2 * SAMPLED_ROWS))
        self._sample = Evidence.of_rows(evidence.grid.rows(rows), evidence.grid.written_names)

    def sample(self, column: Profile) -> Profile:
        return self._sample.all_columns[column.position]

    def of(self, column: Profile) -> list[list[str]]:
        """Each basket's cells in a column."""
        groups = defaultdict(list)
        for key, cell in zip(self._sample.sampled(self._key), self._sample.sampled(column)):
            groups[key].append(cell)
        return [group for key, group in groups.items() if key and len(group) > 1]

    def varies(self, column: Profile) -> bool:
        return share([len(set(group)) > 1 for group in self.of(column)]) > 0.2

    def items(
        self, named: list[Profile], others: list[Profile], is_known: bool
    ) -> tuple[list[Profile], bool]:
        """The columns that may hold the items, and whether it is then surely a log."""
        items, is_sure = self._named_items(named, is_known)
        if not items:
            items, is_sure = self._unnamed_items(others, is_known)
        items = [column for column in items if is_sure or self.sample(column).n_distinct >= 10]
        return self._without_aliases(items), is_sure

    def _named_items(self, named: list[Profile], is_known: bool) -> tuple[list[Profile], bool]:
        is_basket, n_columns = bool(_BASKET.fullmatch(self._key.words)), len(self._evidence.columns)
        if is_known:
            return named, True
        items = [
            c for c in named if self._may_hold_items(c) and (is_basket or self.sample(c).recurs)
        ]
        return items, is_basket or n_columns == 2 or (names_a_key(self._key) and n_columns <= 6)

    def _unnamed_items(self, columns: list[Profile], is_known: bool) -> tuple[list[Profile], bool]:
        key, n_plain = self._key, sum(not self.sample(column).is_dates for column in columns)
        is_receipt = bool(_BASKET.fullmatch(key.words)) and key.words not in ("session", "ticket")
        has_codes = all(re.search(r"\d", text) for text in key.counts)
        is_receipt &= has_codes  # an order of mammals is none
        has_long_receipts = is_receipt and key.n_distinct < 0.7 * key.n_rows
        if not (is_known or n_plain <= 2 + has_codes or has_long_receipts):
            return [], False
        items = [
            c for c in columns if self._may_hold_items(c) and (is_known or self.sample(c).recurs)
        ]
        if n_plain > 2 and key.name:
            items = [c for c in items if not self.sample(c).is_numbers or c.is_named_as_id]
        return items, is_known or n_plain == 2 or (is_receipt and n_plain <= 6)

    def _may_hold_items(self, column: Profile) -> bool:
        """Items differ within a basket and, unlike the visits of a study, between baskets."""
        sample, groups = self.sample(column), [set(group) for group in self.of(column)]
        is_measure = sample.is_numbers and not sample.is_whole
        if column is self._key or sample.is_dates or is_measure or QUANTITY.fullmatch(column.words):
            return False
        if not groups or sample.n_distinct < 3 or several_choices(self._sample, sample):
            return False
        n_later = sum(map(len, self.of(column))) - len(groups)
        least = 0.2 if _ITEM.fullmatch(column.words) else 0.6 if names_a_key(self._key) else 0.85
        n_new = sum(map(len, groups)) - len(groups)
        if n_new >= 0.95 * n_later and _are_visits(groups, sample.n_distinct):
            return False
        has_days = any(self.sample(other).is_dates for other in self._evidence.columns)
        return n_new >= least * n_later or (has_days and bool(_ITEM.fullmatch(column.words)))

    def other_keys(self) -> list[str]:
        """Further ways to name a basket: by a rival column, or by the key on each day."""
        key, columns = self._key, self._evidence.columns
        named = (c for c in columns if _BASKET.fullmatch(c.words) and c is not key)
        as_sure = (c for c in named if c.is_named_as_id >= key.is_named_as_id)
        grouping = (c for c in as_sure if self.sample(c).recurs and self.sample(c).n_distinct >= 5)
        rivals = [column.title for column in grouping if not self._are_aliases(column, key)]
        days = [c.title for c in columns if self.sample(c).is_dates and self._days_vary(c)]
        return [*rivals, *(f"{key.title},{day}" for day in days[:1])]

    def _days_vary(self, column: Profile) -> bool:
        days = [
            {re.split("[T ]", cell)[0] for cell in group if ":" not in cell[:3]}
            for group in self.of(column)
        ]
        return share([len(of_group) > 1 for of_group in days]) > 0.2

    def _without_aliases(self, items: list[Profile]) -> list[Profile]:
        """Of an item's code and its name, the name."""
        longest = max(items, key=lambda c: sum(map(len, self._sample.sampled(c))), default=None)
        return [c for c in items if c is longest or not (longest and self._are_aliases(c, longest))]

    def _are_aliases(self, a: Profile, b: Profile) -> bool:
        both = zip(self._sample.sampled(a), self._sample.sampled(b))
        pairs = set(filter(grammar.UNFILLED_TEXTS.isdisjoint, both))
        return min(self.sample(a).n_distinct, self.sample(b).n_distinct) >= 0.97 * len(pairs)


def _are_visits(groups: list[set[str]], n_labels: int) -> bool:
    """Nearly every group has every label, as in crossed trials, or the first of a few, as visit
    1."""
    is_crossed = len(groups) > 2 and share([len(group) == n_labels for group in groups]) > 0.7
    ((_, n_with_commonest),) = Counter(chain.from_iterable(groups)).most_common(1)
    are_few = n_labels < min(1.5 * max(map(len, groups)), 30)
    return is_crossed or (len(groups) > 5 and are_few and n_with_commonest > 0.95 * len(groups))

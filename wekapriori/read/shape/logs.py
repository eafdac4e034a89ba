"""The signs of a log, which has a row for each item of each basket."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby

from wekapriori.base.errors import InputError, either, shown
from wekapriori.read.shape import Reading
from wekapriori.read.shape.sample import GAPS, Profile, share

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
_QUANTITY = re.compile(r"(?:\w+ )?(?:quantity|qty|units|menge|anzahl|cantidad)(?: \w+)?")


class _Grouping:
    """The sample's rows, grouped by a key."""

    def __init__(self, key: Profile) -> None:
        self.key = key
        self.recurs = key.recurs and len(key.counts) > 1
        n_runs = sum(1 for _ in groupby(key.cells))
        self.is_in_runs = self.recurs and n_runs < min(
            1.1 * len(key.counts) + 1, 0.85 * len(key.cells)
        )

    def groups(self, column: Profile) -> list[list[str]]:
        groups = defaultdict(list)
        for key, cell in zip(self.key.cells, column.cells):
            groups[key].append(cell)
        return [group for group in groups.values() if len(group) > 1]

    def varies(self, column: Profile) -> bool:
        return share([len(set(group)) > 1 for group in self.groups(column)]) > 0.2

    def may_hold_items(self, column: Profile) -> bool:
        """Items differ within a basket and, unlike the visits of a study, between baskets."""
        is_measure = column.is_numbers and not column.is_whole
        if (
            column is self.key
            or column.is_moments
            or is_measure
            or _QUANTITY.fullmatch(column.words)
        ):
            return False
        groups = self.groups(column)
        later = sum(map(len, groups)) - len(groups)
        new = sum(len(set(group)) for group in groups) - len(groups)
        commonest_start = max(Counter(group[0] for group in groups).values(), default=0)
        is_crossed = (
            len(groups) > 2 and share([len(set(g)) == len(column.counts) for g in groups]) > 0.7
        )
        is_sequence = len(groups) > 5 and commonest_start > 0.9 * len(groups)
        is_sequence &= len(column.counts) < min(1.5 * max(map(len, groups), default=0), 30)
        return (
            new >= (0.2 if _ITEM.fullmatch(column.words) else 0.6) * later > 0
            and len(column.counts) > 2
            and not is_crossed
            and not is_sequence
        )


def names_a_key(column: Profile) -> bool:
    return bool(_BASKET.fullmatch(column.words) or _PERSON.fullmatch(column.words))


def as_log(columns: Sequence[Profile], keys: Sequence[Profile], item: Profile) -> Reading:
    quantity = next(
        (c.position for c in columns if _QUANTITY.fullmatch(c.words) and c.is_numbers), None
    )
    gaps = tuple(GAPS - {"None", "na"})
    return Reading(
        "log", (item.position,), tuple(k.position for k in keys), quantity=quantity, gaps=gaps
    )


def find_log(
    columns: list[Profile], keys: Sequence[Profile] = (), item: Profile | None = None
) -> Reading | None:
    """A log, if there is one plausible key and item. Either may be given."""
    is_known, given = bool(keys or item), [",".join(key.title for key in keys)] if keys else []
    named = [item] if item else [c for c in columns if _ITEM.fullmatch(c.words) and c not in keys]
    candidates = list(keys[:1]) or _key_candidates(
        [c for c in columns if c is not item], bool(named)
    )
    for key in candidates:
        grouping, is_basket = _Grouping(key), bool(_BASKET.fullmatch(key.words))
        items = [column for column in named if is_known or grouping.may_hold_items(column)]
        items = [column for column in items if is_known or is_basket or column.recurs]
        if items:
            is_sure = (
                is_known
                or is_basket
                or len(columns) == 2
                or (names_a_key(key) and len(columns) <= 6)
            )
        else:
            others = [column for column in columns if column not in keys]
            items, is_sure = _unnamed_items(grouping, others, is_known)
        items = [column for column in items if is_sure or len(column.counts) >= 10]
        if not items:
            continue

        items = _without_aliases(items)
        days = [c for c in columns if c.is_moments and _has_days(c) and grouping.varies(c)]
        rivals = [c for c in candidates if _is_rival(c, key)]
        if len(items) == 1 and (keys or (is_sure and not days and not rivals)):
            return as_log(columns, keys or [key], items[0])
        by_day = [f"{key.title},{day.title}" for day in days[:1]]
        raise question(columns, given or [key.title, *(c.title for c in rivals), *by_day], items)
    if is_known:
        raise question(columns, given, named)
    return None


def _unnamed_items(
    grouping: _Grouping, columns: list[Profile], is_known: bool
) -> tuple[list[Profile], bool]:
    """The columns that may hold the items, by their cells alone, and whether it is surely a log."""
    key, n_plain = grouping.key, sum(not column.is_moments for column in columns)
    if not (is_known or grouping.is_in_runs or n_plain <= 3):
        return [], False
    items = [c for c in columns if grouping.may_hold_items(c) and (is_known or c.recurs)]
    if n_plain > 2 and key.name:
        items = [column for column in items if not column.is_numbers or column.is_named_as_id]
    is_till = _BASKET.fullmatch(key.words) and key.words != "session" and n_plain <= 6
    return items, bool(is_known or is_till or n_plain == 2)


def _is_rival(column: Profile, key: Profile) -> bool:
    """Another column that is as surely named for a basket, and groups the rows otherwise."""
    is_named = _BASKET.fullmatch(column.words) and column.is_named_as_id >= key.is_named_as_id
    return bool(is_named) and column is not key and not _are_aliases(column, key)


def first_two(columns: list[Profile]) -> Reading:
    """The first two columns, if they look like a basket's id and an item."""
    if len(columns) < 2:
        raise InputError("`layout='pairs'` needs two columns: a basket's id, then an item")
    key, item, *rest = columns
    grouping = _Grouping(key)
    has_rival = any(
        (_ITEM.fullmatch(c.words) and not _ITEM.fullmatch(item.words))
        or (_BASKET.fullmatch(c.words) and not _BASKET.fullmatch(key.words) and _Grouping(c).recurs)
        for c in (key, *rest)
    )
    is_constant = len(grouping.groups(item)) > 3 and not grouping.varies(item)
    is_no_item = item.is_moments or _QUANTITY.fullmatch(item.words) or _BASKET.fullmatch(item.words)
    if has_rival or is_no_item or (rest and (is_constant or key.is_moments)):
        raise question(columns, [], [], "the first two columns do not look like an id and an item")
    return as_log(columns, [key], item)


def _key_candidates(columns: list[Profile], has_named_item: bool) -> list[Profile]:
    """The columns that may name a basket, the surest first."""
    least = max(2, len(columns[0].cells) / 200) if columns else 0
    recurring = [c for c in columns if c.recurs and len(c.counts) >= least and not c.is_moments]
    baskets = [column for column in recurring if _BASKET.fullmatch(column.words)]
    codes = [
        c for c in recurring if (c.is_whole or not c.is_numbers) and not _ITEM.fullmatch(c.words)
    ]
    people = [
        c for c in codes if _PERSON.fullmatch(c.words) and (has_named_item or len(columns) <= 3)
    ]

    def is_unnamed_key(column: Profile) -> bool:
        if column.is_named_as_id:
            return has_named_item or _Grouping(column).is_in_runs
        is_code = len(column.counts) >= 10 and all(re.search(r"\d", cell) for cell in column.counts)
        is_narrow = len(columns) == 2 or (len(columns) <= 4 and not column.name)
        is_early = column.position == 0 or (column.position == 1 and columns[0].is_moments)
        if not (is_code and is_early and (has_named_item or is_narrow)):
            return False
        # Two columns of one vocabulary may be baskets of two items, unless the first counts up.
        is_apart = share([cell in column.counts for cell in columns[-1].counts]) < 0.5
        counts_up = Profile(0, "", [*column.counts]).running_from in (0, 1)
        is_apart &= len(columns) == 2 or not columns[-1].is_numbers
        return bool(is_apart or counts_up or column.name) and _Grouping(column).is_in_runs

    baskets.sort(key=lambda column: -len(column.counts))
    return list(dict.fromkeys([*baskets, *people, *filter(is_unnamed_key, codes)]))


def _has_days(column: Profile) -> bool:
    return len({re.split(r"[T ]", cell)[0] for cell in column.counts if ":" not in cell[:3]}) > 1


def _are_aliases(a: Profile, b: Profile) -> bool:
    n_pairs = len({pair for pair in zip(a.cells, b.cells) if GAPS.isdisjoint(pair)})
    return min(len(a.counts), len(b.counts)) >= 0.97 * n_pairs


def _without_aliases(items: list[Profile]) -> list[Profile]:
    """Of an item's code and its name, the name."""
    longest = max(
        items, key=lambda column: sum(map(len, column.counts)) / len(column.counts or " ")
    )
    return [item for item in items if item is longest or not _are_aliases(item, longest)]


def question(
    columns: Sequence[Profile], baskets: Sequence[str], items: Sequence[Profile], problem: str = ""
) -> InputError:
    names = ", ".join(shown(c.title) for c in columns[:20])
    problem = (
        problem or "this looks like a log with a row for each item, but can be read in several ways"
    )
    basket = either(*(f"`basket={name!r}`" for name in baskets if name)) or "`basket`"
    item = either(*(f"`item={column.title!r}`" for column in items)) or "`item`"
    return InputError(
        f"{problem}; of the columns {names}, name the basket with {basket} and the item with "
        f"{item}, or give `layout='table'`"
    )

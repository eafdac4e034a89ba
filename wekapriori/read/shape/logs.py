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
    r"(?:id |no |num )?(?:sales? )?"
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
        self.recurs = 1 < len(key.counts) < key.counts.total()
        self.is_in_runs = (
            self.recurs and sum(1 for _ in groupby(key.cells)) < 1.1 * len(key.counts) + 1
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
    is_known = bool(keys or item)
    named = [column for column in columns if _ITEM.fullmatch(column.words) and column not in keys]
    candidates = list(keys[:1]) or _key_candidates(
        [c for c in columns if c is not item], bool(named or item)
    )
    for key in candidates:
        grouping = _Grouping(key)
        items = [item] if item else [c for c in named if is_known or grouping.may_hold_items(c)]
        is_sure = is_known or names_a_key(key) or len(columns) == 2
        if not items:
            items = [c for c in columns if c not in keys and grouping.may_hold_items(c)]
            items = (
                items
                if len(columns) == 2
                else [c for c in items if not c.is_numbers or c.is_named_as_id]
            )
            is_till = _BASKET.fullmatch(key.words) and not (
                key.words == "session" and len(columns) > 2
            )
            is_sure = is_known or bool(is_till) or len(columns) == 2
            items = [c for c in items if is_sure or len(c.counts) >= 10]
            items = [c for c in items if is_known or c.counts.total() > len(c.counts)]
        if not items:
            continue
        others = [c for c in columns if c is not key and c not in items]
        if (
            not is_known
            and not _BASKET.fullmatch(key.words)
            and sum(not c.is_moments for c in others) > 4
        ):
            return None  # a table in which people recur
        items, days = _without_aliases(items), [c for c in others if c.is_moments and _has_days(c)]
        spans_days = [day for day in days if grouping.varies(day)]
        rivals = [c for c in candidates if c is not key and not _are_aliases(c, key)]
        rivals = [
            c
            for c in rivals
            if _BASKET.fullmatch(c.words) and c.is_named_as_id >= key.is_named_as_id
        ]
        if len(items) == 1 and (keys or (is_sure and not spans_days and not rivals)):
            return as_log(columns, keys or [key], items[0])
        baskets = [c.name for c in (key, *rivals)] + [
            f"{key.name},{day.name}" for day in spans_days[:1]
        ]
        raise question(columns, [",".join(k.name for k in keys)] if keys else baskets, items)
    if is_known:
        raise question(
            columns, [",".join(k.name for k in keys)] if keys else [], [item] if item else []
        )
    return None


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
    """By name, the surest first; or else a first column of codes that come in runs."""
    recurring = [
        c for c in columns if c.counts.total() > len(c.counts) >= max(2, len(c.cells) / 200)
    ]
    codes = [c for c in recurring if (c.is_whole or not c.is_numbers) and not c.is_moments]
    baskets = sorted(
        (c for c in recurring if _BASKET.fullmatch(c.words) and not c.is_moments),
        key=lambda c: -len(c.counts),
    )
    people = [
        c for c in codes if _PERSON.fullmatch(c.words) and (has_named_item or len(columns) <= 3)
    ]
    unnamed = [
        column
        for column in codes
        if column.is_named_as_id
        and not _ITEM.fullmatch(column.words)
        and (has_named_item or _Grouping(column).is_in_runs)
    ]
    if len(columns) == 2 and columns[0] in recurring and len(columns[0].counts) >= 4:
        first, second = columns
        is_code = all(re.search(r"\d", cell) for cell in first.counts) or has_named_item
        are_apart = (
            not second.is_whole or share([cell in first.counts for cell in second.counts]) < 0.5
        )
        are_apart |= first.is_whole and Profile(0, "", [*first.counts]).running_from in (0, 1)
        is_long = len(first.counts) >= 10 and len(second.counts) >= 5
        unnamed += (
            [first]
            if is_code and (are_apart or first.name) and is_long and _Grouping(first).is_in_runs
            else []
        )
    return list(dict.fromkeys([*baskets, *people, *unnamed]))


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
    names = ", ".join(shown(c.name or f"column{c.position + 1}") for c in columns[:20])
    problem = (
        problem or "this looks like a log with a row for each item, but can be read in several ways"
    )
    basket = either(*(f"`basket={name!r}`" for name in baskets if name)) or "`basket`"
    item = either(*(f"`item={column.name!r}`" for column in items if column.name)) or "`item`"
    return InputError(
        f"{problem}; of the columns {names}, name the basket with {basket} and the item with "
        f"{item}, or give `layout='table'`"
    )

"""Not a guess: new data that has the form of a result's own is read just as that was.

Only data in another form, such as a basket file for rules from a log, goes on to the signs.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import cast

from wekapriori.base.arrays import share
from wekapriori.base.items import Items
from wekapriori.base.names import name_of
from wekapriori.base.schema import Schema
from wekapriori.read import grammar
from wekapriori.read.grid import column_names
from wekapriori.read.guess.evidence import Evidence, Profile, Reading
from wekapriori.read.guess.onehot import is_marks
from wekapriori.read.guess.slots import a_column_for_each_name


def share_known(items: Items, texts: Iterable[str]) -> float:
    """The share of some filled cells that are among the items."""
    filled = (text for text in texts if text not in grammar.UNFILLED_TEXTS)
    return share([items.item(text) is not None for text in filled])


def is_saved_heading(items: Items, cells: Sequence[str]) -> bool:
    saved, names = items.schema, set(column_names(cells))
    if not items.are_baskets:
        return saved.has_header and not names.isdisjoint(map(name_of, items.column_names))
    needed = saved.named("mined")[:1] + saved.named("id") * (saved.layout == "log")
    if saved.layout == "onehot":  # a basket may have the names of the items too, but seldom all
        needed = [column.name for column in saved.columns]
    return saved.has_header and bool(needed) and names.issuperset(needed)


def as_saved(evidence: Evidence) -> Reading | None:
    items = cast(Items, evidence.request.like)
    if not items.are_baskets:
        return None  # a table is never anything else
    if evidence.has_header:
        if reading := a_column_for_each_name(evidence):
            return reading
        is_alike = is_saved_heading(items, evidence.grid.heading)
        return _by_roles(evidence, items.schema) if is_alike else _as_sheet(evidence, items)
    if _has_the_saved_columns(evidence, items):
        return _by_roles(evidence, items.schema)
    is_known = share_known(items, chain.from_iterable(evidence.rows)) > 0.9
    are_slots = is_known and evidence.columns[0].counts_from not in (0, 1)
    return Reading.of("slots", evidence.columns) if are_slots else None


def _has_the_saved_columns(evidence: Evidence, items: Items) -> bool:
    """With no header to tell, items, ids and the rest must stand where they stood."""
    saved = items.schema
    has_width = len(evidence.columns) == len(saved.columns) and not evidence.raggedness
    if saved.has_header or not (has_width or saved.layout == "slots"):
        return False
    pairs = [(column, was.role) for column, was in zip(evidence.all_columns, saved.columns)]
    mined = [column for column, role in pairs if role == "mined"]
    others = [column for column, role in pairs if role != "mined" and column.counts_from is None]
    if not mined or any(share_known(items, column.counts) > 0.5 for column in others):
        return False
    ids = [column for column, role in pairs if role == "id"]
    return saved.layout != "slots" or not _are_no_slots(evidence, items, mined[0], ids)


def _are_no_slots(evidence: Evidence, items: Items, first: Profile, ids: list[Profile]) -> bool:
    """The first slot holds a new id or lists, or the ids recur as in a log."""
    is_regular = first.counts_from is not None or not evidence.raggedness
    ids_recur = any(column.n_distinct < 0.8 * column.n_filled for column in ids)
    can_tell = evidence.grid.n_rows > 3 and is_regular
    return can_tell and (ids_recur or share_known(items, first.counts) < 0.5)


def _by_roles(evidence: Evidence, saved: Schema) -> Reading:
    """Slots may be more than there were, and any other new column is passed over."""
    role = {column.name: column.role for column in saved.columns}
    first = next(column for column in saved.columns if column.role == "mined")
    stem = re.sub(r"\d", "", first.name)

    def is_mined(column: Profile) -> bool:
        is_like_the_first = re.sub(r"\d", "", column.title) in ("column", stem)
        is_new_slot = saved.layout == "slots" and column.title not in role and is_like_the_first
        return is_new_slot or role.get(column.title) == "mined"

    ids = [c for name in saved.named("id") for c in evidence.all_columns if c.title == name]
    return Reading.of(
        saved.layout,
        filter(is_mined, evidence.columns),
        ids,
        separator=first.separator or ",",
        missing=first.missing,
        has_levels=saved.has_levels,
    )


def _as_sheet(evidence: Evidence, items: Items) -> Reading | None:
    """One-hot, if the columns are named for items. No item's column is taken for an id."""
    aside = {column.name for column in items.schema.columns if column.role != "mined"}
    columns = [column for column in evidence.columns if column.title not in aside]
    if share_known(items, (column.title for column in columns)) <= 0.5:
        return None
    mined = [c for c in columns if items.item(c.title) is not None or is_marks(c)]
    others = [c for c in evidence.columns if c not in mined]
    saved_ids = items.schema.named("id")
    ids = [c for c in others if c.title in saved_ids or c.is_named_as_id or not c.position]
    return Reading.of("onehot", mined, ids[:1])

"""Which layout a sample has: the one that is given, or else the first whose signs it shows."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple, NoReturn

from wekapriori.base import conditions
from wekapriori.base.errors import InputError, shown
from wekapriori.base.names import as_list, name_of
from wekapriori.read.parts import ColumnsPart
from wekapriori.read.settings import Settings, columns_named, positions
from wekapriori.read.shape import Reading, header, lists, logs, onehot, slots
from wekapriori.read.shape.sample import GAPS, Profile, Sample, share

_MEASURES = (
    "time",
    "t",
    "age",
    "year",
    "month",
    "week",
    "day",
    "hour",
    "rank",
    "x",
)  # may count up


class Prior(NamedTuple):
    """What the kind of source says, before any row is looked at."""

    says_baskets: bool = False  # its suffix does
    is_surely_baskets: bool = False
    is_declared: bool = False
    typed: ColumnsPart | None = None

    def is_all_marks(self, columns: Iterable[int]) -> bool:
        return self.typed is not None and all(map(self.typed.is_marks, columns))

    def has_header(self, first: Sequence[str], body: Sample, settings: Settings) -> bool:
        if settings.header is not None:
            return settings.header
        is_told = settings.layout == "baskets" or (self.says_baskets and not settings.layout)
        is_told = is_told and not (settings.needs_table or as_list(settings.basket))
        if settings.as_is or self.is_surely_baskets:
            return not is_told
        if settings.like and {*first} & {*settings.like.column_names} and settings.needs_table:
            return True
        whole = Sample([first, *body.rows])
        heads_table = header.heads_a_table(first, body)
        if is_told and whole.raggedness < 0.02 and len(body.rows) >= 8 and not settings.layout:
            is_table = heads_table and len(first) > 1 and not {*first} & body.cells
            return is_table or bool(header.heads_baskets(first, body))
        may_be_slots = settings.layout is None and not settings.needs_table and len(body.rows) > 1
        if may_be_slots and not is_told:
            is_full = whole.raggedness < 0.3 and len(first) == whole.width and "" not in first[1:]
            if is_full and not ({*first} - GAPS) & body.cells:
                return heads_table
            is_told = slots.find_slots(body, body.columns) is not None
            if is_told and heads_table and all(len(c.counts) <= 1 for c in body.columns[1:]):
                return first not in body.rows or _ask_for_header(first)  # each item has its column
        if not is_told:
            return heads_table
        verdict = header.heads_baskets(first, body)
        if verdict is None and not self.says_baskets and not settings.layout:
            _ask_for_header(first)
        return bool(verdict)


def _ask_for_header(first: Sequence[str]) -> NoReturn:
    raise InputError(
        f"the first line, {shown(', '.join(filter(None, first)))}, may be a heading or a basket; "
        "give `header=True` or `header=False`"
    )


def find_layout(
    sample: Sample, names: Sequence[str], ignored: Collection[int], settings: Settings, prior: Prior
) -> Reading:
    columns = [column for column in sample.columns if column.position not in ignored]
    reading = _given(sample, columns, names, settings, prior) or _guessed(
        sample, columns, settings, prior
    )
    reading = reading or _as_table(sample, columns, names, settings, prior)
    if reading.layout == "log":
        keys, item = (
            ", ".join(shown(names[at]) for at in own) for own in (reading.ids, reading.mined)
        )
        is_given = settings.layout or (as_list(settings.basket) and as_list(settings.item))
        return (
            reading
            if is_given
            else reading._replace(notes=(f"{keys} names the basket and {item} the item",))
        )
    left_out = [
        shown(names[c.position]) for c in columns if c.position not in reading.mined and c.counts
    ]
    if not left_out or as_list(settings.item):
        return reading
    listed = ", ".join(left_out[:5]) + (
        f" and {len(left_out) - 5:,} more" if len(left_out) > 5 else ""
    )
    what = "an id" if reading.layout == "table" else "no item"
    note = (
        f"{listed} is {what} and was left out" if len(left_out) == 1 else f"{listed} were left out"
    )
    return reading._replace(notes=(note,))


def _given(
    sample: Sample, columns: list[Profile], names: Sequence[str], settings: Settings, prior: Prior
) -> Reading | None:
    keys, items = (
        [sample.columns[at] for at in columns_named(own, names)]
        for own in (settings.basket, settings.item)
    )
    if len(items) > 1:
        reading = slots.as_slots(sample, items, keys or [c for c in columns if c not in items])
        return (
            reading._replace(layout="log", ids=tuple(k.position for k in keys)) if keys else reading
        )
    if items and (
        separator := lists.list_separator(items[0], may_be_blanks=not keys and len(columns) <= 2)
    ):
        ids = (
            keys
            or [column for column in columns if column.all_differ and column.is_named_as_id][:1]
        )
        if not keys or keys[0].all_differ:
            return Reading("lists", (items[0].position,), tuple(c.position for c in ids), separator)
    if keys and items:
        return logs.as_log(columns, keys, items[0])
    if keys or items:
        return logs.find_log(columns, keys, items[0] if items else None)
    if settings.layout == "pairs":
        return logs.first_two(columns)
    if settings.layout == "onehot":
        return (
            Reading("onehot", tuple(c.position for c in columns))
            if not sample.rows or settings.as_is
            else onehot.as_onehot(columns)
        )
    return _as_baskets(sample, columns, settings, prior) if settings.layout == "baskets" else None


def _as_baskets(
    sample: Sample, columns: list[Profile], settings: Settings, prior: Prior
) -> Reading:
    if settings.as_is or prior.is_surely_baskets or not sample.rows:
        listed = [
            c.position for c in columns if prior.typed and prior.typed.holds_lists(c.position)
        ]
        return (
            Reading("lists", tuple(listed[:1]))
            if listed
            else Reading("slots", tuple(c.position for c in columns))
        )
    if sample.raggedness < 0.02 and (lists_reading := lists.find_lists(columns)):
        return lists_reading
    ids = slots.leading_ids(
        sample, columns, is_cautious=not sample.has_header and prior.says_baskets
    )
    return slots.as_slots(sample, columns[len(ids) :], ids)


def _guessed(
    sample: Sample, columns: list[Profile], settings: Settings, prior: Prior
) -> Reading | None:
    if settings.layout or settings.needs_table or (prior.is_declared and not prior.says_baskets):
        return None
    every = tuple(column.position for column in columns)
    speaks_of_zeros = any(conditions.parse(str(n), sample.names) for n in settings.spoken_of)
    if prior.is_all_marks(every) and not speaks_of_zeros:
        return Reading("onehot", every)
    listed = [at for at in every if prior.typed and prior.typed.holds_lists(at)]
    if len(listed) == 1 and len(every) == 1:
        return Reading("lists", every)
    is_plain_baskets = prior.says_baskets and not sample.has_header
    if (
        settings.as_is
        or prior.is_surely_baskets
        or (is_plain_baskets and (sample.raggedness >= 0.02 or len(sample.rows) < 8))
    ):
        return _as_baskets(sample, columns, settings, prior) if prior.says_baskets else None

    if is_plain_baskets and len(columns) > 2 and len(sample.cells) > 20 and columns[-1].is_whole:
        return _as_baskets(sample, columns, settings, prior)  # codes, equally many in each line
    reading = slots.find_slots(sample, columns)
    if reading is None and prior.typed and _is_named_by_a_basket(sample, columns):
        raise InputError(
            f"the column names, such as {shown(columns[0].name)}, look like a first basket; "
            "read the file with no header, or give `layout='baskets'` or `layout='table'`"
        )
    if reading is None and sample.raggedness < 0.05:
        reading = lists.find_lists(columns)
    if reading is None and (marks := onehot.find_onehot(sample, columns)):
        return None if settings.keeps_zeros or speaks_of_zeros else marks
    reading = reading or logs.find_log(columns)
    if reading is None and settings.like:
        if share([settings.like.item(c.name) is not None for c in columns]) > 0.5:
            return onehot.as_onehot(columns)
        return _as_baskets(sample, columns, settings, prior) if not sample.has_header else None
    if reading is None and (
        is_plain_baskets or (sample.raggedness > 0.5 and not sample.has_header)
    ):
        signs = slots.SlotSigns(columns)
        is_table = sample.raggedness < 0.02 and (signs.repeats > 0.5 or signs.is_measures)
        return None if is_table else _as_baskets(sample, columns, settings, prior)
    return reading


def _is_named_by_a_basket(sample: Sample, columns: list[Profile]) -> bool:
    recurs = share([column.name in sample.cells for column in columns if column.name]) > 0.5
    return recurs and slots.find_slots(sample, columns, is_named_freely=True) is not None


def _as_table(
    sample: Sample, columns: list[Profile], names: Sequence[str], settings: Settings, prior: Prior
) -> Reading:
    """Ids are left out, unless an option speaks of them."""
    kept = [names[column.position] for column in columns]
    spoken = {names[at] for at in columns_named(settings.nominal, names)}
    spoken |= set(settings.like.column_names if settings.like else ())
    for word in map(str, map(name_of, settings.spoken_of)):
        condition = conditions.parse(word, kept)
        spoken |= {condition.column} if condition else {kept[at] for at in positions(word, kept)}

    def is_id(column: Profile) -> bool:
        if len(sample.rows) < 5 or not column.all_differ or column.is_moments:
            return False
        is_index = column.position == 0 and sample.has_header and not column.name
        is_code = column.is_whole or not column.is_numbers
        counts_rows = column.running_from in (0, 1) and len(sample.rows) >= 10
        counts_rows &= (column.is_whole or column.position == 0) and column.words not in _MEASURES
        return is_code and (
            column.is_named_as_id or is_index or counts_rows or logs.names_a_key(column)
        )

    is_guessing = not settings.as_is and not prior.is_declared
    ids = [
        c.position for c in columns if is_guessing and names[c.position] not in spoken and is_id(c)
    ]
    ids = ids if len(ids) < len(columns) else []
    return Reading("table", tuple(c.position for c in columns if c.position not in ids), tuple(ids))

"""A grid's layout: the one that is given or saved, or else the first whose sign it shows."""

from collections.abc import Callable

from wekapriori.base.names import as_list
from wekapriori.read.guess import lists, logs, onehot, slots
from wekapriori.read.guess.counts import a_cross_table
from wekapriori.read.guess.evidence import MEASURE_NAMES, Evidence, Profile, Reading
from wekapriori.read.guess.saved import as_saved
from wekapriori.read.request import columns_named


def a_basket_file(evidence: Evidence) -> Reading | None:
    """Its suffix says so, and it has no header and ragged lines, few lines or many codes."""
    if not evidence.says_baskets or evidence.has_header:
        return None
    is_plain = evidence.raggedness >= 0.02 or evidence.grid.n_rows < 8
    has_codes = len(evidence.columns) > 2 and len(evidence.texts) > 20
    is_so = is_plain or (has_codes and evidence.columns[-1].is_whole)
    return slots.as_baskets(evidence) if is_so else None


LAYOUT_SIGNS: list[Callable[[Evidence], Reading | None]] = [
    onehot.typed_as_marks,
    a_basket_file,
    logs.a_named_log,
    a_cross_table,
    slots.items_in_slots,
    slots.a_column_for_each_name,
    slots.a_first_basket_as_names,
    lists.lists_in_a_column,
    onehot.marks_or_quantities,
    logs.a_log,
    slots.lines_that_are_no_table,
]


def find_layout(evidence: Evidence) -> Reading:
    request, options = evidence.request, evidence.options
    may_be_as_saved = request.like and not request.names_a_layout
    if reading := _given(evidence) or (may_be_as_saved and as_saved(evidence)):
        return reading
    if options.layout or request.needs_table or evidence.grid.is_declared:
        return as_table(evidence)
    if options.as_is:
        is_typed = onehot.typed_as_marks(evidence)
        are_baskets = evidence.says_baskets or evidence.grid.kind(0) == "lists"
        return is_typed or (_as_they_stand(evidence) if are_baskets else as_table(evidence))
    for sign in LAYOUT_SIGNS:
        if reading := sign(evidence):
            return reading if _serves_the_job(reading, evidence) else as_table(evidence)
    if request.like and not evidence.has_header:
        return slots.as_baskets(evidence)
    return as_table(evidence)


def _serves_the_job(reading: Reading, evidence: Evidence) -> bool:
    """A reading may not drop a column that the user speaks of, or zeros that the job needs."""
    request, names = evidence.request, evidence.grid.names
    if reading.layout == "onehot":
        is_typed = evidence.grid.kind(reading.mined[0]) == "marks"
        if request.speaks_of_values(names) or (request.keeps_zeros and not is_typed):
            return False
    spoken_of = request.columns_spoken_of(names) if evidence.has_header else set()
    spoken_of -= evidence.texts if spoken_of else set()  # an item may have a column's name
    return spoken_of <= {names[at] for at in reading.mined} and not as_list(evidence.options.split)


def _given(evidence: Evidence) -> Reading | None:
    options, names = evidence.options, evidence.grid.names
    keys, items = (
        [evidence.all_columns[at] for at in columns_named(given, names)]
        for given in (options.basket, options.item)
    )
    if keys or items:
        return _with_given_columns(evidence, keys, items)
    if options.layout == "pairs":
        return logs.first_two(evidence)
    is_literal = options.as_is or evidence.grid.is_declared
    if options.layout == "onehot":
        return Reading.of("onehot", evidence.columns) if is_literal else onehot.as_onehot(evidence)
    if options.layout == "baskets" or (evidence.grid.is_declared and evidence.grid.kind(0)):
        return _as_they_stand(evidence) if is_literal else slots.as_baskets(evidence)
    return None


def _with_given_columns(
    evidence: Evidence, keys: list[Profile], items: list[Profile]
) -> Reading | None:
    ids = tuple(key.position for key in keys)
    if len(items) > 1:
        if reading := logs.levels(evidence, keys, items):
            return reading
        others = [column for column in evidence.columns if column not in items]
        reading = slots.as_slots(evidence, items, keys or others)
        return reading._replace(layout="log", ids=ids) if keys else reading
    may_be_lists = items and (not keys or keys[0].all_differ)
    if may_be_lists and (separator := lists.list_separator(evidence, items[0], True, True)):
        reading = lists.as_lists(evidence, items[0], separator)
        return reading._replace(ids=ids) if keys else reading
    if keys and items:
        return logs.as_log(keys, items[0])
    return logs.a_log(evidence, keys, items[0] if items else None)


def _as_they_stand(evidence: Evidence) -> Reading:
    """Baskets with no id, heading or padding guessed."""
    of_lists = [c for c in evidence.columns if evidence.grid.kind(c.position) == "lists"]
    return Reading.of("lists", of_lists[:1]) if of_lists else Reading.of("slots", evidence.columns)


def as_table(evidence: Evidence) -> Reading:
    """Ids are left out, unless an option speaks of them."""
    request, columns = evidence.request, evidence.columns
    spoken_of = request.columns_spoken_of([c.title for c in columns], by_position=True)
    spoken_of |= {*(request.needed or ())}
    nominal = columns_named(evidence.options.nominal, evidence.grid.names)
    is_guessing = not (evidence.options.as_is or evidence.grid.is_declared)
    free = (c for c in columns if c.title not in spoken_of and c.position not in nominal)
    ids = [column for column in free if is_guessing and _is_id(evidence, column)]
    ids = ids if len(ids) < len(columns) else []
    return Reading.of("table", (column for column in columns if column not in ids), ids)


def _is_id(evidence: Evidence, column: Profile) -> bool:
    if column.n_rows < 5 or evidence.grid.kind(column.position):
        return False
    is_index = column.position == 0 and evidence.has_header and not column.name
    if is_index and column.is_whole and column.numbers.min() in (0, 1) and column.n_distinct >= 5:
        return True  # it may start again in each file
    if is_index or column.is_named_as_id or logs.names_a_key(column):
        return column.all_differ and (column.is_whole or not (column.is_numbers or column.is_dates))
    # Further right, the numbers from 1 to n are more likely ranks.
    is_early = column.position == 0 or (column.position == 1 and column.is_whole)
    may_count = is_early and column.n_rows >= 10 and column.words not in MEASURE_NAMES
    return may_count and column.counts_from in (0, 1)

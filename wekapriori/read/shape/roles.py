"""What the options make of each column, once the header is known."""

import re

from wekapriori.base import conditions
from wekapriori.base.errors import InputError, unknown_name
from wekapriori.base.names import as_list, name_of
from wekapriori.read.columns import MISSING
from wekapriori.read.settings import Settings, columns_named, listed, positions
from wekapriori.read.shape import Reading, Shape, header
from wekapriori.read.shape.layout import Prior, find_layout
from wekapriori.read.shape.sample import GAPS, Sample
from wekapriori.read.text import values


def shape_of(sample: Sample, settings: Settings, prior: Prior) -> Shape:
    """The layout that the sample has under the options, and what the options say of each column."""
    names = tuple(header.column_names(sample.names))
    words = listed(settings.ignore, {*names, *sample.cells})
    reading, ignored = _layout_without(words, sample, names, settings, prior)
    is_table = reading.layout == "table"
    items = [word for word in words if not {*positions(word, names)} & ignored]
    for word in items if reading.layout in ("table", "onehot") and not prior.says_baskets else ():
        if not (is_table and conditions.parse(word, names)) and not settings.like:
            raise unknown_name("column", word, names)
    if isinstance(settings.ignore, str) and "," in settings.ignore and not is_table:
        items.append(settings.ignore)  # one item may hold a comma

    tests, required = [], []
    for text in map(str, map(name_of, as_list(settings.where))):
        if condition := conditions.parse(text, names):
            tests.append(condition)
        elif is_table or (re.search("[<>=]", text) and names and sample.has_header):
            raise unknown_name("column", conditions.subject_of(text), names)
        else:
            required.append(text)

    nominal = set(columns_named(settings.nominal, names)) if reading.layout != "slots" else set()
    own_nominal = listed(settings.like.reading.get("nominal"), names) if settings.like else []
    as_spelt = {names[at] for at in nominal} | set(own_nominal)
    known = settings.like.attributes if settings.like else ()
    labelled = {name_of(attribute.name) for attribute in known if attribute.form is None}
    as_labels = nominal | {at for at, name in enumerate(names) if name in labelled}
    for at in reading.ids:  # as numbers, 007 and 7 would be one id
        is_plain = all(re.fullmatch(r"0|[1-9]\d{0,14}", cell) for cell in sample.columns[at].counts)
        as_labels |= set() if is_plain and reading.layout != "log" else {at}

    gaps = [*MISSING, *listed(settings.missing)]
    if settings.missing is None and not settings.as_is:
        gaps += [*values.ERRORS, *reading.gaps]
        numbers = [column for column in sample.columns if is_table and column.is_numbers]
        gaps += {word for column in numbers for word in GAPS.intersection(column.cells)} - {"None"}
    if prior.is_declared or (reading.layout == "slots" and "?" not in sample.cells):
        gaps = [gap for gap in gaps if gap != "?"]
    is_guessing = is_table and not settings.as_is
    return Shape(
        *reading._replace(gaps=tuple(gaps)),
        settings=settings,
        names=names,
        ignored=frozenset(ignored),
        ignored_items=tuple(items),
        conditions=tuple(tests),
        required_items=tuple(required),
        as_labels=frozenset(as_labels),
        as_spelt=frozenset(as_spelt),
        measures=frozenset(c.position for c in sample.columns if is_guessing and c.is_measure),
    )


def _layout_without(
    words: list[str], sample: Sample, names: tuple[str, ...], settings: Settings, prior: Prior
) -> tuple[Reading, set[int]]:
    """The layout without the ignored columns, and those. An item's name wins over a position."""
    named = {names.index(word) for word in words if word in names and sample.has_header}
    doubtful = [word for word in words if word not in names and word in sample.cells]
    if doubtful or (words and prior.says_baskets and not sample.has_header):
        reading = find_layout(sample, names, named, settings, prior)
        if reading.layout in ("slots", "lists", "log"):
            held = {cell for at in reading.mined for cell in sample.columns[at].counts}
            is_plain = reading.layout == "slots" and prior.says_baskets and not sample.has_header
            words = [
                w
                for w in words
                if w not in held
                and not (
                    is_plain and w.isdecimal() and sample.columns and sample.columns[-1].is_whole
                )
            ]
    ignored = named | {at for word in words for at in positions(word, names)}
    if sample.width and len(ignored) == sample.width:
        raise InputError("`ignore` leaves no attributes")
    return find_layout(sample, names, ignored, settings, prior), ignored

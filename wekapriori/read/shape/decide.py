"""The one decision. Options always win; one plausible reading is taken, and between two we ask."""

import re
from collections.abc import Iterable, Sequence

from wekapriori.base import conditions
from wekapriori.base.data import Baskets
from wekapriori.base.errors import InputError, LineError, shown, unknown_name
from wekapriori.base.names import as_list, name_of
from wekapriori.read import sources
from wekapriori.read.columns import MISSING
from wekapriori.read.parts import ColumnsPart, Part, Parts, TextPart
from wekapriori.read.settings import MAX_COLUMNS, Settings, columns_named, listed, positions
from wekapriori.read.shape import Reading, Shape, header
from wekapriori.read.shape.layout import Prior, find_layout
from wekapriori.read.shape.sample import GAPS, MOST_ROWS, Sample, share
from wekapriori.read.shape.top import TextTop, frame_rows, text_top
from wekapriori.read.text import values


def decide(parts: Parts, settings: Settings) -> Shape:
    origin, first = next(parts.peek())
    with sources.naming(origin):
        if isinstance(first, TextPart):
            return _of_text(text_top(parts.peek(), settings.as_is), settings)
        return of_columns((part for _, part in parts.peek()), settings)


def of_columns(parts: Iterable[Part], settings: Settings) -> Shape:
    """The shape of frames, or of data that declares its own."""
    frames: list[ColumnsPart] = []
    for part in parts:
        if isinstance(part, Baskets):
            shape = _shape(
                Sample([]), settings.recalling(False), Prior(says_baskets=True, is_declared=True)
            )
            return shape._replace(is_declared=True)
        if isinstance(part, ColumnsPart):
            frames.append(part)
        if sum(frame.n_rows for frame in frames) >= MOST_ROWS:
            break
    first = next((frame for frame in frames if frame.n_rows), frames[0])
    if not first.names:
        raise InputError("there are no attributes" if first.n_rows else "there are no data rows")
    heading = first.heading
    recalls = bool(
        settings.like and settings.like.reading.get("heading", tuple(heading)) == tuple(heading)
    )
    settings = settings.recalling(recalls)._replace(header=None)
    prior = Prior(is_declared=first.is_declared, typed=first)
    is_moot = first.is_declared or settings.as_is or prior.is_all_marks(range(len(heading)))
    needs_rows = (
        not is_moot
        or settings.layout == "pairs"
        or as_list(settings.basket) + as_list(settings.item)
    )
    rows = [r for f in frames if needs_rows and f.names == first.names for r in frame_rows(f)][
        :MOST_ROWS
    ]
    sample = Sample(rows, heading)
    shape = _shape(sample, settings, prior)
    signs = (
        [
            c
            for c in sample.columns
            if any(isinstance(v, str) for v in first.values(c.position, slice(0, 20)))
        ]
        if rows
        else []
    )
    as_text = frozenset(c.position for c in signs if not is_moot and _needs_parsing(c.cells))
    return shape._replace(
        header=tuple(heading),
        as_text=as_text,
        is_declared=first.is_declared,
        is_typed_so=all(first.is_marks(at) or first.holds_lists(at) for at in shape.mined),
    )


def _needs_parsing(cells: Sequence[str]) -> bool:
    """Whether text spells dates, or numbers with signs or gaps. Bare digits are taken as meant."""
    bits = values.Values(list(set(cells)), [*MISSING, *values.ERRORS]).bits
    is_error = any(cell in values.ERRORS for cell in cells)
    plain = values.NUMBER | values.POINT | values.DOUBTFUL_POINT
    is_more = is_error or any(own & ~plain for own in bits.tolist())
    return is_more and not (bits & values.WORD).any()


def _of_text(top: TextTop, settings: Settings) -> Shape:
    filled = [row for row in top.rows if any(row.cells)]
    if not filled:
        raise InputError("there are no data rows")
    if len(filled[0].cells) > MAX_COLUMNS and not top.is_basket_file:
        raise LineError(filled[0].line, f"the columns pass the limit of {MAX_COLUMNS:,}")
    comments = next((at for at, row in enumerate(filled) if not _is_comment(row.cells, top)), 0)
    titles = comments or header.n_title_rows([row.cells for row in top.rows])
    shape = _below_titles(top, settings, titles)
    if (
        titles
        and not comments
        and shape.header is None
        and (shape.is_ragged or len(filled[0].cells) > 1)
    ):
        is_set_off = filled[titles].line - filled[titles - 1].line > 1 and not top.is_basket_file
        return shape if is_set_off else _below_titles(top, settings, 0)
    return shape


def _is_comment(cells: list[str], top: TextTop) -> bool:
    """A lone # between separators is a column's name."""
    is_lone = len(cells) == 1 or top.dialect.separator == " "
    return cells[0].startswith("# ") or cells[0] == "sep=" or (cells[0] == "#" and is_lone)


def _below_titles(top: TextTop, settings: Settings, n_titles: int) -> Shape:
    filled = [row for row in top.rows if any(row.cells)]
    first, *below = (row.cells for row in filled[n_titles:])
    for rows in top.later:  # each may have the header again
        start = next(
            (at + 1 for at, row in enumerate(rows[:15]) if sorted(row) == sorted(first)), 0
        )
        below += [] if start and rows[start - 1] != first else rows[start:]
    below = below[:MOST_ROWS]
    settings = settings.recalling(_is_recalled(settings, first))
    if settings.like and settings.like.are_baskets and not settings.layout:
        is_known = [
            settings.like.item(cell) is not None
            for row in (first, *below[:20])
            for cell in row
            if cell
        ]
        settings = (
            settings._replace(layout="baskets")
            if share(is_known) > 0.9 and not Sample(below).cells <= {"0", "1"}
            else settings
        )
    prior = Prior(says_baskets=top.is_basket_file, is_surely_baskets=top.is_spmf)
    has_header = prior.has_header(first, Sample(below, width=len(first)), settings)

    n_header_rows, notes = int(has_header), []
    if n_titles:
        notes.append(f"the title {shown(next(filter(None, filled[0].cells)))} was left out")
    while (
        has_header
        and not settings.as_is
        and n_header_rows < 3
        and len(filled) > n_titles + n_header_rows
    ):
        if len(first) < 2 or not header.is_second_header(
            below[0], Sample(below[2:], width=len(first))
        ):
            break
        line, second = filled[n_titles + n_header_rows].line, below.pop(0)
        if sum(map(bool, second)) > sum(map(bool, first)) or len(set(first)) < len(set(second)) / 2:
            notes.append(f"line {line} was taken as the header, below one that groups the columns")
            first, n_titles = [own or above for own, above in zip(second, first)], n_titles + 1
        else:
            notes.append(f"line {line}, which holds units or a second header, was left out")
            n_header_rows += 1

    data = [row for row in below if row != first or not has_header] or below
    if len(data) > 2 and header.is_totals(data[-1], data[:-1]):
        data.pop()
    sample = Sample(data, first) if has_header else Sample([first, *data])
    shape = _shape(sample, settings, prior)
    if not shape.is_ragged and len(shape.names) > len(first):  # a longer row is a fault
        sample = Sample([row[: len(first)] for row in sample.rows], first if has_header else ())
        shape = _shape(sample, settings, prior)
    if not has_header and shape.layout in ("table", "onehot", "log") and settings.header is None:
        notes.append("the first row is data, so the columns are numbered")
    rest = filled[n_titles + n_header_rows :]
    last_above = filled[n_titles + n_header_rows - 1].line if n_titles + n_header_rows else 0
    spans_lines = any("\n" in cell for cell in first)
    is_absent_empty = shape.layout == "onehot" and any(
        "" in sample.columns[at].cells for at in shape.mined
    )
    return shape._replace(
        notes=(*notes, *shape.notes),
        dialect=top.dialect,
        header=tuple(first) if has_header else None,
        header_recurs=has_header and all(c.name in c.counts for c in sample.columns if c.name),
        n_header_rows=n_header_rows,
        first_line=rest[0].line if rest and spans_lines else last_above + 1,
        sampled=top.part,
        is_spmf=top.is_spmf,
        keeps_empty_rows=is_absent_empty or (settings.every_row and shape.layout != "log"),
    )


def _is_recalled(settings: Settings, first: list[str]) -> bool:
    """Whether other data has the form of that which a result came from."""
    own = settings.like.reading if settings.like else {}
    if own.get("heading"):
        return set(own["heading"]) == set(first)
    return "width" in own and own["shape"] != "slots" and own["width"] == len(first)


def _shape(sample: Sample, settings: Settings, prior: Prior) -> Shape:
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
    labelled = {name_of(attribute.name) for attribute in known if attribute.cuts is None}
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

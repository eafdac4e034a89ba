"""The one decision. Options always win; one plausible reading is taken, and between two we ask."""

from collections.abc import Iterable, Sequence

from wekapriori.base.data import Baskets
from wekapriori.base.errors import InputError, LineError, shown
from wekapriori.base.names import as_list
from wekapriori.read import sources
from wekapriori.read.columns import MISSING
from wekapriori.read.memory.values import is_integer
from wekapriori.read.parts import ColumnsPart, Part, Parts, TextPart
from wekapriori.read.settings import MAX_COLUMNS, Settings
from wekapriori.read.shape import Shape, header
from wekapriori.read.shape.layout import Prior
from wekapriori.read.shape.roles import shape_of
from wekapriori.read.shape.sample import MOST_ROWS, Profile, Sample, share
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
            shape = shape_of(
                Sample([]), settings.recalling(False), Prior(says_baskets=True, is_declared=True)
            )
            return shape._replace(
                is_declared=True, has_integers=part.reading.get("has_integers", False)
            )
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
    needs_rows = not is_moot or settings.layout == "pairs" or settings.basket or settings.item
    alike = [frame for frame in frames if needs_rows and frame.names == first.names]
    sample = Sample([row for frame in alike for row in frame_rows(frame)][:MOST_ROWS], heading)
    shape = shape_of(sample, settings, prior)

    def is_text(column: Profile) -> bool:
        return any(isinstance(value, str) for value in first.values(column.position, slice(20)))

    guessed = () if is_moot else (sample.columns[at] for at in shape.side)
    as_text = frozenset(c.position for c in guessed if is_text(c) and _needs_parsing(list(c.cells)))
    return shape._replace(
        header=tuple(heading),
        as_text=as_text,
        has_integers=_has_integers(first, shape),
        is_declared=first.is_declared,
        is_typed_so=all(first.is_marks(at) or first.holds_lists(at) for at in shape.mined),
    )


def _has_integers(frame: ColumnsPart, shape: Shape) -> bool:
    if shape.layout in ("table", "onehot"):
        return frame.has_integer_names()
    cells = [value for at in shape.mined[:1] for value in frame.values(at, slice(20))]
    return any(is_integer(type(item)) for cell in cells for item in as_list(cell))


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
    shape = shape_of(sample, settings, prior)
    if not shape.is_ragged and len(shape.names) > len(first):  # a longer row is a fault
        sample = Sample([row[: len(first)] for row in sample.rows], first if has_header else ())
        shape = shape_of(sample, settings, prior)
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

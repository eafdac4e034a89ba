"""Decide, once all rows are read, which columns of text hold numbers, and in which style."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from wekapriori.base import threads
from wekapriori.base.arrays import Array, index_type
from wekapriori.base.conditions import Form
from wekapriori.base.data import Column
from wekapriori.base.errors import InputError, shown
from wekapriori.read import sources
from wekapriori.read.columns import labelled, numeric
from wekapriori.read.shape import Shape
from wekapriori.read.text import values as v
from wekapriori.read.text.fields import Vocabulary, used_texts

_FORMS: dict[int, Form] = {v.NUMBER: "number", v.DATE: "date", v.TIME: "time"}
_ANY_UNIT, _ANY_GAP_WORD = sum(v.UNITS.values()), sum({*v.GAP_WORDS.values()})
_MOST_STRAY_WORDS, _MANY_NUMBERS = 3, 20


class Grid:
    """One chunk's cells, held compactly: a row of `codes` for each column.

    The `typed` columns may turn out to hold numbers; the others are labels in any case.
    """

    def __init__(
        self,
        texts: list[str],
        codes: Array,
        typed: Array,
        gaps: Collection[str],
        where: tuple[Any, Array],
    ) -> None:
        self.origin, self.lines = where
        self.bits = np.full(len(typed), v.WORD, np.uint32)
        self.codes = np.empty(codes.shape[::-1], index_type(len(texts)))
        self.texts: list[str] = []
        if not typed.all():
            self.texts, own = used_texts(texts, codes[:, ~typed])
            self.codes[~typed] = own.T
            texts, codes = used_texts(texts, codes[:, typed]) if typed.any() else ([], codes[:, :0])
        self.codes[typed] = codes.T
        self.typed, self.values = typed, v.Values(texts, gaps)
        self.bits[typed] = np.bitwise_or.reduce(self.values.bits.take(self.codes[typed]), axis=1)

    @property
    def nbytes(self) -> int:
        """Now, and with its share of the finished columns and of the work on them."""
        n_numeric = int(np.count_nonzero(self.bits & v.WORD == 0)) * len(self.lines)
        n_texts = 6 * len(self.values.joined) + 80 * len(self.texts)
        return 3 * self.codes.nbytes + 8 * n_numeric + n_texts + 96 * len(self.lines)

    def words(self, columns: Array) -> tuple[list[str], Array]:
        """Texts that include those of the columns, all typed or all not, and their codes."""
        if not self.typed[columns[0]]:
            return self.texts, self.codes.take(columns, axis=0)
        return used_texts(self.values.joined.split("\0"), self.codes.take(columns, axis=0))


class Verdict(NamedTuple):
    """What the bits of a whole source say."""

    forms: list[Form | None]  # None for labels
    bits: list[int]
    marks: set[str]  # the decimal marks that some column proves
    gaps: set[str]  # among labels

    @classmethod
    def of(cls, bits: Array, positions: Sequence[int], shape: Shape) -> "Verdict":
        forms = [
            _form(own, at in shape.measures, shape) for own, at in zip(bits.tolist(), positions)
        ]
        seen = int(np.bitwise_or.reduce(bits[[form is not None for form in forms]], initial=0))
        marks = {mark for mark, bit in ((".", v.POINT), (",", v.COMMA)) if seen & bit}
        used = {word for word, bit in v.GAP_WORDS.items() if seen & bit and shape.guesses_gaps}
        return cls(forms, bits.tolist(), marks, {*shape.gaps, *used})


def _form(bits: int, is_measure: bool, shape: Shape) -> Form | None:
    no_value = (0 if is_measure else v.DASH) | v.WORD
    if not shape.guesses_gaps:
        no_value |= v.DASH | (_ANY_GAP_WORD - v.GAP_WORDS["NaN"])
    if shape.settings.as_is:
        no_value |= v.DATE | v.TIME | _ANY_UNIT
    if bits & no_value or (bits & _ANY_UNIT).bit_count() > 1:
        return None
    return _FORMS.get(bits & (v.NUMBER | v.DATE | v.TIME))


def typed_columns(
    grids: list[Grid], positions: Sequence[int], verdict: Verdict, shape: Shape
) -> list[Column]:
    """The grids' columns, which stand at these positions of the source."""
    is_labels, typed = np.array([form is None for form in verdict.forms]), grids[0].typed
    words = dict(_words(grids, (is_labels & typed).nonzero()[0], verdict.gaps))
    words |= _words(grids, (~typed).nonzero()[0], shape.gaps)

    def column(slot: int) -> Column:
        name, form = shape.names[positions[slot]], verdict.forms[slot]
        if form is None:
            labels = labelled(name, *words[slot])
            if verdict.bits[slot] & v.NUMBER and positions[slot] in shape.measures:
                _check_for_strays(grids, slot, labels.attribute.labels, name, verdict.gaps)
            return labels
        decimal = _decimal_mark(grids, slot, name, verdict, shape)
        cells = [g.values.numbers if decimal is None else g.values.in_style(decimal) for g in grids]
        return numeric(
            name, np.concatenate([c.take(g.codes[slot]) for c, g in zip(cells, grids)]), form
        )

    return list(threads.in_parallel(column, range(len(positions))))


def _words(
    grids: list[Grid], slots: Array, gaps: Collection[str]
) -> Iterator[tuple[int, tuple[list[str], Array]]]:
    """For each of these columns, some texts and its cells as numbers into them."""
    if len(slots):
        vocabulary, coded = Vocabulary(gaps), (grid.words(slots) for grid in grids)
        cells = np.concatenate(
            [vocabulary.numbers(texts).take(codes) for texts, codes in coded], axis=1
        )
        texts = vocabulary.texts()
        yield from ((slot, (texts, own)) for slot, own in zip(slots.tolist(), cells))


def _decimal_mark(
    grids: list[Grid], slot: int, name: str, verdict: Verdict, shape: Shape
) -> str | None:
    """The mark by which a column's doubtful numbers are read; None if they are read right already.

    The column's own numbers decide, or else those of the whole source, or else the separator.
    """
    bits, given, separator = verdict.bits[slot], shape.settings.decimal, shape.dialect.separator
    own = {mark for mark, bit in ((".", v.POINT), (",", v.COMMA)) if bits & bit}
    if len(own) == 2 or (given and own - {given}):
        place, text = _first_cell(grids, slot, v.POINT if (given or ",") == "," else v.COMMA)
        problem = f"column {shown(name)} has decimal {'points' if given == '.' else 'commas'}"
        raise InputError(
            f"{place}{problem}, but also {shown(text)}; write all alike, or name it in `nominal`"
        )
    if not bits & (v.DOUBTFUL_POINT | v.DOUBTFUL_COMMA):
        return None
    recalled = shape.settings.like and shape.settings.like.reading.get("decimal")
    marks = {given} if given else own or verdict.marks or ({recalled} if recalled else set())
    if not marks and separator == ";" and any(bits & v.DOUBTFUL_COMMA for bits in verdict.bits):
        marks = {","}
    elif not marks and (separator == "," or not _is_unsettled(grids, slot, bits, separator)):
        marks = {"."}
    if len(marks) != 1:
        place, text = _first_cell(grids, slot, v.DOUBTFUL_POINT | v.DOUBTFUL_COMMA)
        problem = f"{shown(text)} in column {shown(name)} can be read in two ways"
        raise InputError(f"{place}{problem}; give `decimal='.'` or `decimal=','`")
    (mark,) = marks
    return mark if bits & (v.DOUBTFUL_COMMA if mark == "." else v.DOUBTFUL_POINT) else None


def _is_unsettled(grids: list[Grid], slot: int, bits: int, separator: str) -> bool:
    """1,234 is, between tabs. 1.234 is only beside 884, and where semicolons suggest commas."""
    if bits & v.DOUBTFUL_COMMA or separator != ";":
        return bool(bits & v.DOUBTFUL_COMMA)
    cells = (
        (g.values.numbers.take(g.codes[slot]), g.values.bits.take(g.codes[slot])) for g in grids
    )
    return any(((numbers >= 100) & (own == v.NUMBER)).any() for numbers, own in cells)


def _check_for_strays(
    grids: list[Grid], slot: int, labels: Sequence[str], name: str, gaps: Collection[str]
) -> None:
    """A word or two among many numbers is a slip or a sign for missing; only the user knows."""
    is_word = v.Values(labels[:1000], gaps).bits & v.WORD > 0
    if is_word.sum() <= _MOST_STRAY_WORDS and len(labels) >= _MANY_NUMBERS:
        place, text = _first_cell(grids, slot, v.WORD)
        if text:
            raise InputError(
                f"{place}column {shown(name)} holds numbers, but also {shown(text)}; mend it, give "
                f"`missing={text!r}`, or take all as labels with `nominal={name!r}`"
            )


def _first_cell(grids: list[Grid], slot: int, bits: int) -> tuple[str, str]:
    """The place and the text of the first cell that has one of these bits."""
    for grid in grids:
        for row in (grid.values.bits.take(grid.codes[slot]) & bits).nonzero()[0][:1]:
            text = grid.values.joined.split("\0")[grid.codes[slot, row]]
            return f"{sources.prefix_of(grid.origin)}line {grid.lines[row]}: ", text
    return "", ""

"""Encoded columns: every source becomes codes into some `Values`, which all later steps work on.

A value that had a type in its source keeps it. Only text goes through the `grammar`.
"""

import datetime
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from wekapriori.base import threads
from wekapriori.base.arrays import Array, count_type, factorize, index_type, slices, taken
from wekapriori.base.conditions import Form, written
from wekapriori.base.names import name_of
from wekapriori.read import grammar
from wekapriori.read.codes import distinct_spans, joined_spans, numbered, zero_positions

_FEW_VALUES = 2**10
_TEXTS_PER_BLOCK, _MOST_MERGED = 2**16, 2**21


class Values(ABC):
    is_distinct = True
    is_declared = False  # they are labels in any case, in this order, and even if no cell has them

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def take(self, chosen: Array) -> "Values": ...

    @cached_property
    def texts(self) -> list[str]:
        """Each value as it would be written, or "" for none."""
        return self._texts()

    @cached_property
    def examined(self) -> tuple[Array, Array]:
        """Each value as a number or NaN, and its traits."""
        return self._examined()

    @property
    def objects(self) -> list[Any]:
        return self.texts

    @abstractmethod
    def _texts(self) -> list[str]: ...

    @abstractmethod
    def _examined(self) -> tuple[Array, Array]: ...


class Texts(Values):
    """Text from a file, as UTF-8 with a zero after each value: far smaller than Python's
    strings."""

    def __init__(self, joined: bytes, is_distinct: bool = True) -> None:
        self.joined, self.is_distinct = joined, is_distinct

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Texts":
        return cls("\0".join([*texts, ""]).encode(errors="replace"), is_distinct=False)

    @cached_property
    def _ends(self) -> Array:
        return zero_positions(self.joined)

    @property
    def spans(self) -> tuple[Array, Array]:
        return np.append(0, self._ends + 1)[:-1], self._ends

    def __len__(self) -> int:
        return len(self._ends)

    def take(self, chosen: Array) -> "Texts":
        begins = np.where(chosen > 0, self._ends.take(chosen - 1) + np.intp(1), 0)
        taken = Texts(joined_spans(self.joined, begins, self._ends.take(chosen)), self.is_distinct)
        if "examined" in vars(self):
            taken.examined = self.examined[0].take(chosen), self.examined[1].take(chosen)
        return taken

    def _texts(self) -> list[str]:
        return self.joined.decode().split("\0")[:-1]

    def _examined(self) -> tuple[Array, Array]:
        begins, ends = self.spans
        parts = slices(len(ends), _TEXTS_PER_BLOCK)
        blocks = (self.joined[begins[at.start] : ends[at.stop - 1] + 1] for at in parts)
        numbers, traits = zip(*threads.in_parallel(grammar.examine_all, blocks if parts else [b""]))
        return np.concatenate(numbers), np.concatenate(traits)


class Objects(Values):
    """Python's values. Where a source has types, digits that it holds as text are QUOTED."""

    def __init__(
        self, listed: list[Any], quotes_text: bool = True, is_declared: bool = False
    ) -> None:
        self._listed, self.quotes_text, self.is_declared = listed, quotes_text, is_declared

    def __len__(self) -> int:
        return len(self._listed)

    @property
    def objects(self) -> list[Any]:
        return self._listed

    def take(self, chosen: Array) -> "Objects":
        listed = list(map(self._listed.__getitem__, chosen.tolist()))
        return Objects(listed, self.quotes_text, self.is_declared)

    def _texts(self) -> list[str]:
        return [v.strip() if type(v) is str and v.isascii() else _text(v) for v in self._listed]

    def _examined(self) -> tuple[Array, Array]:
        numbers, traits = Texts.of(text.replace("\0", " ") for text in self.texts).examined
        traits |= (traits & grammar.NUMBER > 0) * np.uint32(grammar.QUOTED * self.quotes_text)
        for at, value in enumerate(self._listed):
            if type(value) is not str and self.texts[at] and (typed := _typed(value)):
                numbers[at] = typed[0]
                traits[at] = typed[1] | grammar.TYPED | traits[at] & grammar.LONG
        return numbers, grammar.with_size_traits(numbers, traits)


class Numbers(Values):
    """An array of a frame or a matrix. Dates are milliseconds since 1970."""

    def __init__(self, array: Array, form: Form = "number", is_distinct: bool = False) -> None:
        self.array, self.form, self.is_distinct = array, form, is_distinct

    def __len__(self) -> int:
        return len(self.array)

    @property
    def objects(self) -> list[Any]:
        return self.array.tolist() if self.form == "number" else self.texts

    def take(self, chosen: Array) -> "Numbers":
        return Numbers(self.array.take(chosen), self.form, self.is_distinct)

    def _texts(self) -> list[str]:
        if self.array.dtype.kind in "iu" and self.form == "number":
            return list(map(str, self.array.tolist()))
        return [written(number, self.form) for number in self.examined[0].tolist()]

    def _examined(self) -> tuple[Array, Array]:
        is_short = self.array.dtype in (np.float16, np.float32)
        numbers = _as_printed(self.array) if is_short else self.array.astype(float)
        kind = {"number": grammar.NUMBER, "date": grammar.DATE, "time": grammar.TIME}[self.form]
        kind |= grammar.TYPED | grammar.LONG * (self.array.dtype.kind in "iu")
        traits = np.where(np.isnan(numbers), np.uint32(grammar.BLANK), np.uint32(kind))
        return numbers, grammar.with_size_traits(numbers, traits)


class Cells(NamedTuple):
    """Cell i holds value `codes[i]`, and stands in row `rows[i]` or, without those, in row i."""

    values: Values
    codes: Array
    rows: Array | None = None

    @classmethod
    def of(cls, objects: Sequence[Any]) -> "Cells":
        try:
            values, codes = numbered([objects])
        except TypeError:  # such as lists, which cannot be hashed
            values, codes = numbered([list(map(_text, objects))])
        return cls(Objects(values), codes)

    @classmethod
    def blank(cls, n_rows: int) -> "Cells":
        return cls(Texts.of([""]), np.zeros(n_rows, np.int8))

    @classmethod
    def of_array(cls, array: Array, form: Form = "number") -> "Cells":
        if array.dtype.kind not in "iuf":
            return cls.of((array.astype("M8[ms]") if array.dtype.kind == "M" else array).tolist())
        return cls(Numbers(array, form), np.arange(len(array), dtype=count_type(len(array))))

    @classmethod
    def joined(cls, parts: Sequence["Cells"]) -> "Cells":
        """The cells of several parts, one after another."""
        if len(parts) == 1:
            return parts[0]
        values, code = merged([part.values for part in parts])
        starts = np.cumsum([0, *(len(part.values) for part in parts)])
        code = code.astype(index_type(len(values)))
        codes = [code[start:].take(part.codes) for part, start in zip(parts, starts)]
        return cls(values, np.concatenate(codes))

    def take(self, rows: Array | None) -> "Cells":
        return Cells(self.values, taken(self.codes, rows))

    def texts(self) -> list[str]:
        return self.values.take(self.codes).texts

    def text_at(self, position: int) -> str:
        return self.take(np.array([position])).texts()[0]

    def narrowed(self) -> "Cells":
        """In the least memory."""
        return self._replace(codes=self.codes.astype(index_type(len(self.values)), copy=False))

    def compacted(self) -> "Cells":
        """Without the values of other columns, if a shared vocabulary has many of those."""
        if len(self.values) <= max(_FEW_VALUES, self.values.is_distinct * len(self.codes) // 16):
            return self
        used, codes = factorize(self.codes)
        cells = Cells(self.values.take(used), codes, self.rows).narrowed()
        return cells.distinct() if 2 * len(used) < len(codes) else cells

    def distinct(self) -> "Cells":
        """With each value held only once."""
        if self.values.is_distinct:
            return self
        values, code = _distinct(self.values)
        return Cells(values, code.astype(index_type(len(values))).take(self.codes), self.rows)

    def counts(self) -> Array:
        """How many cells have each value."""
        size = len(self.values)
        blocks = slices(len(self.codes), max(2**16, size))
        of_blocks = (np.bincount(self.codes[at], minlength=size) for at in blocks)
        return sum(of_blocks, np.zeros(size, int)).astype(count_type(len(self.codes)))


def merged(parts: Sequence[Values]) -> tuple[Values, Array]:
    """One vocabulary for several, and the new code of each of their values in turn.

    Numbers, and very many texts of which most differ, are only laid end to end.
    """
    whole: Values
    texts = [part.joined for part in parts if isinstance(part, Texts)]
    arrays = [part for part in parts if isinstance(part, Numbers) and len(part)]
    if len(texts) == len(parts):
        whole = Texts(b"".join(texts), is_distinct=False)
    elif len({part.form for part in arrays}) == 1 and len(arrays) == sum(map(bool, parts)):
        whole = Numbers(np.concatenate([_widened(part) for part in arrays]), arrays[0].form)
    else:
        objects, code = numbered([part.objects for part in parts])
        quotes_text = all(getattr(part, "quotes_text", False) for part in parts)
        return Objects(objects, quotes_text, all(part.is_declared for part in parts)), code
    if texts and (len(whole) <= _MOST_MERGED or _recur(whole)):
        return _distinct(whole)
    return whole, np.arange(len(whole), dtype=count_type(len(whole)))


def _recur(values: Values) -> bool:
    """Whether the first values show that merging all of them would at least halve their number."""
    first = values.take(np.arange(_MOST_MERGED // 4))
    return 2 * len(_distinct(first)[0]) < len(first)


def _widened(part: Numbers) -> Array:
    return part.array if part.array.dtype.kind in "iu" else part.examined[0]


def _distinct(values: Values) -> tuple[Values, Array]:
    if isinstance(values, Numbers):
        numbers, code = factorize(values.array)
        return Numbers(numbers, values.form, is_distinct=True), code
    assert isinstance(values, Texts)
    joined, code = distinct_spans(values.joined, *values.spans)
    return Texts(joined), code


def is_collection(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _text(value: Any) -> str:
    if isinstance(value, datetime.date | datetime.time) and value == value:
        number, kind = _typed(value) or (0, 0)
        return written(number, "date" if kind == grammar.DATE else "time")
    if is_collection(value):
        return str([name_of(item) for item in value])
    return (name_of(value) or "").strip()


def _typed(value: Any) -> tuple[float, int] | None:
    """A number, date or time with its trait. A zoned time is taken as its own clock shows it."""
    epoch, kind = datetime.datetime(1970, 1, 1), grammar.NUMBER
    if isinstance(value, datetime.time):
        value, kind = datetime.datetime.combine(epoch, value, None) - epoch, grammar.TIME
    elif isinstance(value, datetime.date):
        clock = value.time() if isinstance(value, datetime.datetime) else datetime.time()
        value, kind = datetime.datetime.combine(value, clock) - epoch, grammar.DATE
    if isinstance(value, datetime.timedelta):
        return value / datetime.timedelta(milliseconds=1), kind
    is_number = isinstance(value, Real) or type(value).__name__ == "Decimal"
    if not is_number or isinstance(value, bool):
        return None
    return float(value if "/" in str(value) else str(value)), kind  # a float32, as it prints


def _as_printed(short: Array) -> Array:
    """Short floats as the decimals that they print as, so that 0.2 is not above 0.2.

    >>> _as_printed(np.float32([0.2, 1234.5677, 0])).tolist()
    [0.2, 1234.5677, 0.0]
    """
    numbers = short.astype(float)
    left = np.flatnonzero((np.abs(numbers) > 1e-12) & (np.abs(numbers) < 1e6))
    for digits in range(3, 10):
        scale = 10.0 ** np.maximum(digits - 1 - np.floor(np.log10(np.abs(numbers[left]))), 0)
        rounded = np.rint(numbers[left] * scale) / scale
        is_same = rounded.astype(short.dtype) == short[left]
        numbers[left[is_same]], left = rounded[is_same], left[~is_same]
    return numbers

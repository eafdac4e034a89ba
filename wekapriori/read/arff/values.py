"""What a token means in each type of attribute."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import count
from threading import Lock
from typing import NamedTuple, cast

import numpy as np

from wekapriori.base.arrays import Array, Lookup, factorize, index_type
from wekapriori.base.errors import LineError, shown
from wekapriori.read.arff.header import Declaration
from wekapriori.read.arff.tokens import unquoted

# From distinct tokens, each cell's token and each cell's column, to values and which are faulty.
Convert = Callable[[list[str], Array, Array], tuple[Array, Array]]

_BRACES = ("{", "}")


class Vocabulary:
    """Numbers texts across the chunks of a file."""

    def __init__(self, missing: Iterable[str] = ()) -> None:
        unnumbered: dict[str | None, int] = dict.fromkeys([None, *missing], -1)
        self._number: dict[str | None, int] = defaultdict(count().__next__, unnumbered)
        self._n_missing = len(unnumbered)

    def numbers(self, texts: Sequence[str | None]) -> Array:
        """Each text's number; -1 for None and the missing words."""
        numbers = np.fromiter(map(self._number.__getitem__, texts), np.int32, len(texts))
        return numbers.astype(index_type(len(self._number)))

    def texts(self) -> list[str]:
        return cast(list[str], list(self._number)[self._n_missing :])


class Kind(NamedTuple):
    """Columns whose tokens are converted together."""

    columns: Array
    convert: Convert
    expected: str  # for an error message

    def values(self, texts: list[str], codes: Array, columns: Array) -> tuple[Array, Array]:
        return self.convert(*used_texts(texts, codes), columns)


def kinds_of(declarations: list[Declaration], strings: Vocabulary) -> list[Kind]:
    groups: dict[tuple[str, str], list[int]] = {}
    for position, declaration in enumerate(declarations):
        groups.setdefault((declaration.kind, declaration.date_pattern), []).append(position)
    kinds = []
    for (kind, pattern), columns in groups.items():
        if kind == "nominal":
            convert, expected = _labels(declarations), "one of its declared labels"
        elif kind == "numeric":
            convert, expected = _numbers, "a number, or ? if it is missing"
        elif kind == "string":
            convert, expected = _strings(strings), "text, with quotes around a brace"
        else:
            convert, expected = _dates(declarations[columns[0]]), f"a date like {shown(pattern)}"
        kinds.append(Kind(np.array(columns), convert, expected))
    return kinds


def _labels(declarations: list[Declaration]) -> Convert:
    """Label numbers, by one lookup of (column, word) for each cell."""
    missing, unknown = 0, 1
    word: dict[str, int] = {}
    entries = [(column, missing, -1) for column in range(len(declarations))]
    for column, declaration in enumerate(declarations):
        for code, label in enumerate(declaration.labels):
            entries.append((column, word.setdefault(label, len(word) + 2), code))
    n_words, bare = len(word) + 2, {"?": missing, **dict.fromkeys(_BRACES, unknown)}
    of_column, of_word, of_code = np.array(sorted(entries)).T
    lookup = Lookup(of_column * n_words + of_word, len(declarations) * n_words)
    label_of = np.append(of_code, -2).astype(index_type(of_code.max()))

    def convert(texts: list[str], codes: Array, columns: Array) -> tuple[Array, Array]:
        words = [bare.get(text, word.get(unquoted(text), unknown)) for text in texts]
        keys = np.array(words, np.intp).take(codes)
        keys += columns * n_words
        labels = label_of.take(lookup.find(keys))
        return labels, labels == -2

    return convert


def _numbers(texts: list[str], codes: Array, columns: Array) -> tuple[Array, Array]:
    numbers = plain_numbers(texts)
    is_faulty = np.zeros(len(texts), bool)
    doubtful = ~np.isfinite(numbers) | ("_" in "".join(texts))  # Python reads 1_0; Java does not
    for position in doubtful.nonzero()[0].tolist():
        number = java_number(texts[position])
        numbers[position], is_faulty[position] = number or 0.0, number is None
    return numbers.take(codes), is_faulty.take(codes)


def java_number(token: str) -> float | None:
    """
    >>> [java_number(token) for token in ("'1.5'", "2f", "0x1p3", "-Infinity", "?", "NA", "1_0")]
    [1.5, 2.0, 8.0, -inf, nan, None, None]
    """
    text = "NaN" if token == "?" else unquoted(token).strip()
    if re.fullmatch(r"[+-]?(nan|inf|infinity)", text, re.IGNORECASE):
        return float(text)
    with suppress(ValueError, OverflowError):
        if match := re.fullmatch(r"([-+.\deE]+|[+-]?0[xX][\w.]+[pP][+-]?\d+)[dDfF]?", text):
            return float.fromhex(match[1]) if "x" in text.lower() else float(match[1])
    return None


def _strings(vocabulary: Vocabulary) -> Convert:
    lock = Lock()

    def convert(texts: list[str], codes: Array, columns: Array) -> tuple[Array, Array]:
        with lock:
            words = vocabulary.numbers([None if text == "?" else unquoted(text) for text in texts])
        return words.take(codes), np.array([text in _BRACES for text in texts], bool).take(codes)

    return convert


def _dates(declaration: Declaration) -> Convert:
    from wekapriori.read.arff.dates import DatePattern

    try:
        pattern = DatePattern(declaration.date_pattern)
    except ValueError as letter:
        problem = f"the date pattern of {shown(declaration.name)} has the unknown letter {letter}"
        raise LineError(declaration.line, f"{problem}; put plain text in single quotes") from None

    def convert(texts: list[str], codes: Array, columns: Array) -> tuple[Array, Array]:
        times = pattern.parse(list(map(unquoted, texts)))
        is_faulty = np.isnan(times) & np.array([text != "?" for text in texts], bool)
        return times.take(codes), is_faulty.take(codes)

    return convert


def used_texts(texts: list[str], codes: Array, few: int = 2**10) -> tuple[list[str], Array]:
    """The texts and codes without, if they are more than `few`, those that are not used."""
    if len(texts) > few:
        used, position = factorize(codes.reshape(-1))
        if len(used) < len(texts):
            return np.array(texts, object).take(used).tolist(), position.reshape(codes.shape)
    return texts, codes


def plain_numbers(texts: Sequence[str]) -> Array:
    """Each text as Python reads a float, or NaN.

    >>> plain_numbers(["1", "?", "2.5"]).tolist()
    [1.0, nan, 2.5]
    """
    numbers: list[float] = []
    rest = map(float, texts)
    while len(numbers) < len(texts):
        try:
            numbers += rest  # keeps what came before an error; the next round goes on after it
        except ValueError:
            numbers.append(np.nan)
    return np.fromiter(numbers, np.float64, len(numbers))

"""Two ways in which a cell gives items: it marks its column's item as there, or it lists some."""

import ast
import re
from contextlib import suppress

import numpy as np

from wekapriori.base.arrays import Array, ranges, starts_of
from wekapriori.base.errors import shown
from wekapriori.base.names import name_of
from wekapriori.read import grammar
from wekapriori.read.cells import Cells, Objects, Values
from wekapriori.read.codes import lengths_of, numbered

TRUTHS = {"true": 1, "t": 1, "wahr": 1, "vrai": 1, "false": 0, "f": 0, "falsch": 0, "faux": 0}
ANSWERS = {"yes": 1, "y": 1, "x": 1, "\u2713": 1, "\u2714": 1, "no": 0, "n": 0}
BRACKETS = re.compile(r"(?:frozenset\(|c(?=\())?[\[{(](.*?)[\]})]\)?", re.DOTALL)
_MARKS = TRUTHS | ANSWERS


def marks(values: Values) -> Array:
    """1 for a mark of presence, 0 for one of absence, and -1 for anything else.

    >>> from wekapriori.read.cells import Texts
    >>> marks(Texts.of(["YES", "f", "", "3", "0.0", "1,5", "-1", "maybe"])).tolist()
    [1, 0, 0, 1, 0, 1, -1, -1]
    """
    numbers, traits = values.examined
    is_bad = (numbers < 0) | np.isinf(numbers) | (traits & (grammar.DATE | grammar.TIME) > 0)
    found = np.where(is_bad, np.int8(-1), numbers > 0)
    if len(words := np.flatnonzero(traits & grammar.WORD)):
        found[words] = [_MARKS.get(text.lower(), -1) for text in values.take(words).texts]
    return found


def bad_mark(column: str, value: object) -> str:
    return (
        f"column {shown(column)} has the value {shown(value)}, which is neither a count nor a mark "
        "such as 1/0, yes/no or true/false; `ignore` it if it is no item, or give `layout='table'`"
    )


def items_in(cell: str, separator: str) -> list[str]:
    """The items of a list in one cell, as it is typed or as Python, R or JSON prints it.

    >>> items_in("tea; oat milk", ";"), items_in("['a, b', 7]", ","), items_in("{tea,bun}", ",")
    (['tea', 'oat milk'], ['a, b', '7'], ['tea', 'bun'])
    """
    inner = BRACKETS.fullmatch(cell)
    if inner and inner[1][:1] in ("'", '"'):
        with suppress(ValueError, SyntaxError, MemoryError, RecursionError, TypeError):
            listed = re.sub(r"""(['"])\s+(?=\1)""", r"\1,", inner[1])  # NumPy prints no commas
            return [(name_of(item) or "").strip() for item in ast.literal_eval(f"[{listed}]")]
    words = (inner[1] if inner else cell).split(None if separator == " " else separator)
    return [] if cell == "set()" else [word.strip() for word in words]


def split_lists(cells: Cells, separator: str) -> Cells:
    """The items in a column of lists, with their rows. Each distinct text is split once."""
    cells = cells.distinct()
    lists = [items_in(text, separator) for text in cells.values.texts]
    names, items = numbered(lists, lengths := lengths_of(lists))
    rows, entries = ranges(starts_of(lengths).take(cells.codes), lengths.take(cells.codes))
    return Cells(Objects(names), items.take(entries), rows)

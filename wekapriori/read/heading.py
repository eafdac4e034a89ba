"""Find a table's separator and header, below any title."""

import csv
import re
from collections import Counter
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import numpy as np

from wekapriori.read import delimited
from wekapriori.read.fields import plain_numbers

_SAMPLE_ROWS = 200
_MOST_TITLE_ROWS = 10


class Heading(NamedTuple):
    separator: str
    title_rows: int  # not counting blank ones


def find_heading(text: str) -> Heading:
    """The separator that best gives the header and the rows one width.

    >>> find_heading("Sales, May\\n\\nitem;price;n\\ntea;2,5;1\\nbun;1,5;2\\n")
    Heading(separator=';', title_rows=1)
    """
    scores = {}
    for separator in delimited.SEPARATORS:
        rows: list[list[str]] = []
        with suppress(csv.Error):  # reading the rows will name the fault
            sample = islice(delimited.records(text, separator, strict=False), _SAMPLE_ROWS)
            rows.extend([cell.strip() for cell in row] for _, row in sample)
        filled = [row for row in rows if any(row)]
        titles = _title_rows(rows, filled)
        width = len(filled[titles]) if filled else 0
        fitting = sum(len(row) == width for row in filled[titles:]) / max(len(filled), 1)
        scores[Heading(separator, titles)] = (width > 1, fitting, width, separator == ",")
    best = max(scores, key=scores.__getitem__)
    if scores[best][0]:
        return best
    # One column. A comma in it is a decimal comma, or else a sign that the header is not found.
    return Heading(";" if re.fullmatch(r"\s*.*\n[-+\d.,?\s]*", text) else ",", 0)


def _title_rows(rows: list[list[str]], filled: list[list[str]]) -> int:
    """A title is a few rows of one cell each, or of few cells with a blank row below."""
    if len(filled) < 3:
        return 0
    width = Counter(map(len, filled[len(filled) // 2 :])).most_common(1)[0][0]
    titles = seen = 0
    for row in rows:
        if not any(row):
            titles = seen
            continue
        is_lone = not any(row[1:])
        if seen == _MOST_TITLE_ROWS or not (is_lone or 2 * sum(map(bool, row)) <= width):
            break
        seen += 1
        titles += is_lone and titles == seen - 1
    else:
        return 0
    header = filled[titles]
    is_all_numbers = not np.isnan(plain_numbers(header)).any()
    return 0 if is_all_numbers or len(header) < 2 else titles

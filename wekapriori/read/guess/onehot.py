"""The signs of a sheet with a column for each item."""

import re

import numpy as np

from wekapriori.read.guess.evidence import ITEM_WORD, Evidence, Profile, Reading, numbered_run
from wekapriori.read.marks import ANSWERS, TRUTHS

_PERIOD = re.compile(r"year|quarter|month|week|day|weekday|hour")


def typed_as_marks(evidence: Evidence) -> Reading | None:
    """A frame of booleans, or a sparse one."""
    is_so = all(evidence.grid.kind(column.position) == "marks" for column in evidence.columns)
    return Reading.of("onehot", evidence.columns) if is_so else None


def marks_or_quantities(evidence: Evidence) -> Reading | None:
    """Marks; or quantities, which are mostly absent and are no answers to numbered questions."""
    items = []
    for column in evidence.columns:
        if not _is_aside(evidence, column):
            if not (is_marks(column) or _share_absent(column)):
                return None
            items.append(column)
    if sum(bool(item.n_filled) for item in items) < 2 or any(map(_has_unanswered, items)):
        return None
    return as_onehot(evidence) if all(map(is_marks, items)) or _are_quantities(items) else None


def as_onehot(evidence: Evidence) -> Reading:
    """Any column but ids and dates is an item."""
    is_aside = {column: _is_aside(evidence, column) for column in evidence.columns}
    aside = (column for column in evidence.columns if is_aside[column])
    ids = [column for column in aside if not (column.is_dates or _PERIOD.fullmatch(column.words))]
    return Reading.of("onehot", (c for c in evidence.columns if not is_aside[c]), ids[:1])


def is_marks(column: Profile) -> bool:
    """0 and 1, false and true, or one mark and nothing."""
    if column.is_numbers:
        return bool(((column.numbers == 0) | (column.numbers == 1)).all())
    words = {text.lower() for text in column.counts}
    is_one_mark = len(words) == 1 and ANSWERS.get(min(words)) == 1
    return words <= {"0", "1", *TRUTHS} or is_one_mark


def _has_unanswered(column: Profile) -> bool:
    """Where absence is written out, many blanks are something else: a survey's missing answers."""
    n_blank = column.n_rows - column.n_filled
    return is_marks(column) and column.n_distinct > 1 and n_blank > max(0.05 * column.n_rows, 4)


def _is_aside(evidence: Evidence, column: Profile) -> bool:
    """An id, a date, or a period such as the year."""
    if evidence.grid.kind(column.position) == "marks" or is_marks(column):
        return False
    is_never_absent = not column.has_blanks and not _share_absent(column)
    is_named_so = column.is_named_as_id or _PERIOD.fullmatch(column.words)
    if column.is_dates or (is_never_absent and is_named_so):
        return True
    may_be_id = column is evidence.columns[0] or column.is_named_as_id
    is_id = column.counts_from is not None or (may_be_id and column.all_differ)
    return is_id and (column.n_rows >= 5 or column.is_named_as_id)


def _share_absent(column: Profile) -> float:
    """For a column of quantities, the share of the rows that have none; otherwise 0."""
    if not column.is_numbers or column.numbers.min() < 0 or np.isinf(column.numbers).any():
        return 0.0 if column.n_filled else 1.0
    return 1 - float(column.value_counts.take(column.filled) @ (column.numbers > 0)) / column.n_rows


def _are_quantities(items: list[Profile]) -> bool:
    absent = list(map(_share_absent, items))
    least = 0.5 if all(item.is_whole or not item.n_filled for item in items) else 0.75
    stem, run = numbered_run([item.name for item in items])
    if stem and 2 * len(run) > len(items):  # they may be the questions of a survey
        least = 0.8 if ITEM_WORD.fullmatch(stem) else 1
    return len(items) >= 4 and min(absent) > 0 and sum(absent) / len(absent) >= least

"""The signs of a sheet with a column for each item."""

import re

from wekapriori.read.baskets import ANSWERS, TRUTHS, marks
from wekapriori.read.shape import Reading
from wekapriori.read.shape.header import numbered_run
from wekapriori.read.shape.sample import ITEM_WORD, Profile, Sample


def is_marks(column: Profile) -> bool:
    """0 and 1, false and true, or one mark and nothing."""
    words = (
        {re.sub(r"[.,]0+(?:e\+?0+)?$", "", cell.lower()) for cell in column.counts}
        if len(column.counts) < 7
        else {""}
    )
    has_gaps = column.counts.total() < len(column.cells)
    is_one_mark = len(words) == 1 and has_gaps and ANSWERS.get(min(words)) == 1
    return words <= {"0", "1", *TRUTHS} or is_one_mark


def as_onehot(columns: list[Profile]) -> Reading:
    """Any column but ids and dates is an item."""

    def is_id(column: Profile) -> bool:
        if is_marks(column):
            return False
        is_first_and_apart = column is columns[0] and column.all_differ and len(column.cells) >= 5
        never_absent = "0" not in column.counts and column.counts.total() == len(column.cells)
        is_running = column.running_from is not None and len(column.cells) >= 5
        is_named = column.is_named_as_id and (never_absent or column.all_differ)
        return is_first_and_apart or is_running or is_named or column.is_moments

    aside = [column for column in columns if is_id(column)]
    mined = tuple(column.position for column in columns if column not in aside)
    return Reading("onehot", mined, tuple(c.position for c in aside if not c.is_moments)[:1])


def find_onehot(sample: Sample, columns: list[Profile]) -> Reading | None:
    """Marks; or quantities, which are mostly absent and are no answers to numbered questions."""
    if sum(len(c.counts) > 6 and not c.is_numbers for c in columns[:20]) > 3:
        return None
    reading = as_onehot(columns)
    items = [sample.columns[position] for position in reading.mined]
    if sum(bool(item.counts) for item in items) < 2:
        return None
    if all(map(is_marks, items)):
        return reading
    if len(items) < 4 or not all(item.is_numbers or not item.counts for item in items):
        return None
    absent = []
    for item in items:
        kinds = marks(list(item.counts)).tolist()
        if -1 in kinds:
            return None
        absent.append(
            1 - sum(n for n, kind in zip(item.counts.values(), kinds) if kind) / len(item.cells)
        )
    stem, run = numbered_run([item.name for item in items])
    are_questions = 2 * len(run) > len(items) and stem != ""
    least = 0.5 if all(item.is_whole or not item.counts for item in items) else 0.75
    least = (0.8 if ITEM_WORD.fullmatch(stem) else 1) if are_questions else least
    return reading if min(absent) > 0 and sum(absent) / len(absent) >= least else None

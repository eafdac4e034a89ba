"""Tell the rows that are no data: titles, the header, units below it and totals at the end."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from wekapriori.read.baskets import marks
from wekapriori.read.shape.sample import (
    GAPS,
    ITEM_IN_LIST,
    MOMENT,
    NUMBER,
    WHOLE,
    Profile,
    Sample,
    words_of,
)

_MOST_TITLE_ROWS = 12
_TOTAL = re.compile(
    r"(?i)(?:grand |overall )?(?:totals?|totale|totaal|sum|summe|gesamt|合計|合计):?"
)
_HEADING = re.compile(
    r"(?:(?:list of|purchased|bought) )?"
    r"(?:item|product|basket|transaction|purchase|article|order|tid|id)"
    r" ?s?(?: ?(?:id|no|list|set|name|purchased|bought)s?)?"
)


def column_names(cells: Sequence[str]) -> list[str]:
    """
    >>> column_names(["a", "", "a", "a"])
    ['a', 'column2', 'a_2', 'a_3']
    """
    names, taken, repeats = [], set(cells), Counter[str]()
    for position, cell in enumerate(cells):
        name = stem = cell or f"column{position + 1}"
        repeats[stem] += 1
        while (repeats[stem] > 1 or not cell) and name in taken:
            repeats[stem] += name != stem or repeats[stem] == 1
            name = f"{stem}_{repeats[stem]}"
        names.append(name)
        taken.add(name)
    return names


def numbered_run(names: Sequence[str]) -> tuple[str, range]:
    """The longest run of names such as Item1, Item2, ...: their stem and their positions.

    >>> numbered_run(["id", "Item 1", "Item 2", "Item 3", "town"])
    ('item', range(1, 4))
    """
    parts = [re.fullmatch(r"(\D*)(\d{1,9})(\D*)", name) for name in names]
    best, start = ("", range(0)), 0
    for at, (before, own) in enumerate(pairwise([*parts, None]), 1):
        if (
            before
            and own
            and before.group(1, 3) == own.group(1, 3)
            and int(own[2]) == int(before[2]) + 1
        ):
            continue
        if before and at - start > max(len(best[1]), 1):
            best = words_of(before[1] + before[3]), range(start, at)
        start = at
    return best


def n_title_rows(rows: Sequence[Sequence[str]]) -> int:
    """A title is a few rows of one cell each, or of few cells with a blank row below."""
    filled = [row for row in rows if any(row)]
    if len(filled) < 3:
        return 0
    width = Counter(map(len, filled[len(filled) // 2 :])).most_common(1)[0][0]
    below = set().union(*filled[_MOST_TITLE_ROWS:] or filled[-2:])
    titles = seen = 0
    for row in rows:
        if not any(row):
            titles = seen
            continue
        is_lone = not any(row[1:])
        is_short = is_lone or 2 * sum(map(bool, row)) <= width or row[0].endswith(":")
        if seen == _MOST_TITLE_ROWS or not is_short or (row[0] and row[0] in below):
            break
        seen += 1
        titles += is_lone and titles == seen - 1
    else:
        return 0
    return titles if len(filled[titles]) > 1 else 0


def heads_a_table(first: Sequence[str], body: Sample) -> bool:
    """Whether a row names the columns below it: it neither has their kind nor recurs in them."""
    if len(body.rows) < 3 or len(numbered_run(first)[1]) >= min(max(len(first) - 1, 3), 6):
        return True
    copies = sum(row == first for row in body.rows)
    others = (
        Sample([row for row in body.rows if row != first]) if 10 * copies < len(body.rows) else body
    )
    votes = [_vote(cell, column) for cell, column in zip(first, others.columns)]
    return max(votes, default=2) == 2 or sum(votes) >= 0


def _vote(cell: str, column: Profile) -> int:
    """2 if the cell is surely a heading, 1 if likely, -1 if it is likely data."""
    if cell in GAPS or not column.counts:
        return 0
    if column.is_moments or column.is_numbers:
        if not (MOMENT if column.is_moments else NUMBER).fullmatch(cell):
            return 2
        if column.is_whole and WHOLE.fullmatch(cell):  # such as years, above figures
            numbers = [float(text) for text in column.counts]
            reach = 3 * (max(numbers) - min(numbers) + 1)
            return -1 if min(numbers) - reach <= float(cell) <= max(numbers) + reach else 1
        return -1
    if not column.listed.isdisjoint(re.findall(ITEM_IN_LIST, cell)):
        return -1
    if (
        len({re.sub(r"\d+", "0", code) for code in (cell, *column.counts)})
        == 1
        < len(column.counts)
    ):
        return -1  # B7 above B8 and B9
    if cell in column.counts:
        return 1 if len(column.counts) == 1 and "" in column.cells and marks([cell])[0] < 0 else -1
    return int(
        2 * len(column.counts) <= column.counts.total() or bool(_HEADING.fullmatch(words_of(cell)))
    )


def heads_baskets(first: Sequence[str], body: Sample) -> bool | None:
    """Whether the first line is a heading above baskets. None if only the user can tell."""
    cells = [cell for cell in first if cell not in GAPS]
    run = numbered_run(first)[1]
    if len(run) > 2 and len(run) >= body.width - 1 and first[run[0]] in ("0", "1"):
        are_codes = body.columns[run[0]].is_numbers
        if (
            not are_codes
            or not first[0]
            or (first[run[0]] == "0" and "" in body.cells and not body.raggedness)
        ):
            return True  # as pandas names them
    if not body.rows or {*map(str.lower, cells)} & {*map(str.lower, body.cells)}:
        return False
    if run and not first[run[0]].isdecimal():
        return len(run) >= body.width / 2
    if any(_HEADING.fullmatch(words_of(cell)) for cell in cells) or (not first[0] and run):
        return True
    is_above_ids = body.columns[0].is_numbers or body.columns[0].running_from is not None
    if is_above_ids and not re.search(r"\d", first[0]) and len(body.rows) > 3:
        return True
    counts = Counter(cell for row in body.rows for cell in row if cell not in GAPS)
    chance_of_a_new_item = (sum(count == 1 for count in counts.values()) + 1) / counts.total()
    return None if chance_of_a_new_item ** len(cells) < 0.006 else False


def is_second_header(row: Sequence[str], body: Sample) -> bool:
    """Units or descriptions: words above numbers, and nothing that recurs below."""
    pairs = [(cell, column) for cell, column in zip(row, body.columns) if cell not in GAPS]
    if len(body.rows) < 5 or not pairs:
        return False
    if any(cell in column.counts or NUMBER.fullmatch(cell) for cell, column in pairs):
        return False
    has_few_labels = [5 * len(column.counts) <= len(body.rows) for _, column in pairs]
    return any(c.is_numbers and len(c.counts) > 1 for _, c in pairs) or sum(has_few_labels) >= 3


def is_totals(row: Sequence[str], above: Sequence[Sequence[str]]) -> bool:
    """One word such as Total, in a row that otherwise has only figures."""
    words = [
        (at, cell) for at, cell in enumerate(row) if cell not in GAPS and not NUMBER.fullmatch(cell)
    ]
    if len(words) != 1 or not _TOTAL.fullmatch(words[0][1]) or not any(map(NUMBER.fullmatch, row)):
        return False
    return not any(words[0][1] in other for other in above)

"""The first rows of a source, as text, and what each of their columns looks like."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise, zip_longest

from wekapriori.read.columns import MISSING
from wekapriori.read.text.values import ERRORS, GAP_WORDS

GAPS = frozenset([*MISSING, *GAP_WORDS, *ERRORS, "None"])
MOST_ROWS, MOST_CELLS, FEWEST_ROWS = 1000, 3000, 60

NUMBER = re.compile(
    r"[-+(]?[$€£¥₹]? ?-?(?=[.,]?\d)[\d.,' \xa0\u202f]+(?:[eE][-+]?\d+)? ?[$€£¥₹%]?\)?"
)
ITEM_IN_LIST = r"""[^\s,;|\[\]{}'"](?:[^,;|\[\]{}'"]*[^\s,;|\[\]{}'"])?"""
ITEM_WORD = re.compile(r"(?:item|product|prod|article|artikel|produ[kc]to?|sku|goods|basket) ?s?")
WHOLE = re.compile(r"-?\d+(?:\.0+)?")
MOMENT = re.compile(
    r"(?:\d{1,4}[-/.](?:\d\d?|[A-Za-z]{3})[-/.]\d{2,4}(?:[T ,].*)?|\d{4}[-/]\d\d?[-/]\d)"
    r"|\d\d?:\d\d(?::[\d.]+)?(?: ?[AaPp][Mm])?"
)
_ID_NAME = re.compile(
    r"(?:.* )?(?:id|tid|uid|uuid|guid)|(?:\w+ )?(?:no|nr|num|number|key|idx|ref)|id .*|\w{4,}id|#|"
    r"index|row(?: ?names?)?"
)
_ENDS_IN_ID_BY_CHANCE = re.compile(
    r".*(?:paid|acid|oid|valid|ybrid|umid|quid|apid|olid|ipid|luid|ovid)"
)


def words_of(name: str) -> str:
    """
    >>> words_of("InvoiceNo"), words_of("Item(s)"), words_of("member_ID")
    ('invoice no', 'item s', 'member id')
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+|#", spaced.lower()))


def share(flags: Sequence[object]) -> float:
    return sum(map(bool, flags)) / max(len(flags), 1)


class Profile:
    """One column of the sample."""

    def __init__(self, position: int, name: str, cells: Sequence[str]) -> None:
        self.position, self.name, self.cells = position, name, cells

    @property
    def title(self) -> str:
        """What an option can call it."""
        return self.name or f"column{self.position + 1}"

    @property
    def recurs(self) -> bool:
        return self.counts.total() > len(self.counts)

    @cached_property
    def words(self) -> str:
        return words_of(self.name)

    @cached_property
    def counts(self) -> Counter[str]:
        """Of the cells that are filled."""
        counts = Counter(self.cells)
        for gap in GAPS & counts.keys():
            del counts[gap]
        return counts

    @cached_property
    def listed(self) -> set[str]:
        """The items in its cells, if many of those may be lists."""
        text = "|".join(self.counts)
        is_lists = len(re.findall("[,;|]", text)) > 1.3 * len(self.counts)
        return set(re.findall(ITEM_IN_LIST, text)) if is_lists else set()

    @cached_property
    def is_numbers(self) -> bool:
        return bool(self.counts) and not self.is_moments and all(map(NUMBER.fullmatch, self.counts))

    @cached_property
    def is_whole(self) -> bool:
        return bool(self.counts) and all(map(WHOLE.fullmatch, self.counts))

    @cached_property
    def is_moments(self) -> bool:
        """Dates or times, in any style."""
        return bool(self.counts) and all(map(MOMENT.fullmatch, self.counts))

    @cached_property
    def is_measure(self) -> bool:
        """Many numbers, if also a few words."""
        n_numbers = sum(1 for cell in self.counts if NUMBER.fullmatch(cell))
        return n_numbers >= 8 and n_numbers > 0.8 * len(self.counts) and not self.is_named_as_id

    @property
    def all_differ(self) -> bool:
        return len(self.counts) >= len(self.cells) - 1 and len(self.counts) == self.counts.total()

    @property
    def is_named_as_id(self) -> bool:
        return bool(_ID_NAME.fullmatch(self.words)) and not _ENDS_IN_ID_BY_CHANCE.fullmatch(
            self.words
        )

    @property
    def is_aside(self) -> bool:
        """An id, a date or nothing: it does not make a table."""
        is_key = self.all_differ and (self.is_whole or not self.is_numbers)
        return is_key or self.is_moments or self.is_named_as_id or not self.counts

    @cached_property
    def running_from(self) -> int | None:
        """The start, if the cells count up: 1, 2, 3, or T100, T200, T300."""
        if len(self.counts) < 3 or not self.all_differ:
            return None
        parts = [
            re.fullmatch(r"(\D*)(\d{1,18})(?:\.0+)?", cell)
            for cell in self.cells
            if cell not in GAPS
        ]
        if parts[-1] is None:  # a row of totals
            parts.pop()
        if not all(parts) or len({part[1] for part in parts if part}) > 1:
            return None
        numbers = [int(part[2]) for part in parts if part]
        steps = {after - before for before, after in pairwise(numbers)}
        has_prefix = bool(parts[0] and parts[0][1])
        if has_prefix and min(steps) > 0:
            return 1
        return numbers[0] if steps == {1} else None


class Sample:
    def __init__(
        self, rows: Sequence[Sequence[str]], names: Sequence[str] = (), width: int = 0
    ) -> None:
        """Without `names` there is no header."""
        self.rows, self.has_header = rows, bool(names)
        self.width = max(len(names), width, *map(len, rows), 0)
        self.names = [*names, *[""] * (self.width - len(names))]

    @cached_property
    def columns(self) -> list[Profile]:
        cells = [*zip_longest(*self.rows, fillvalue="")]
        cells += [("",) * len(self.rows)] * (self.width - len(cells))
        return [Profile(at, name, own) for at, (name, own) in enumerate(zip(self.names, cells))]

    @cached_property
    def cells(self) -> set[str]:
        return set().union(*self.rows)

    @cached_property
    def raggedness(self) -> float:
        """The share of rows that do not have the commonest length."""
        lengths = Counter(map(len, self.rows))
        return 1 - max(lengths.values(), default=1) / max(len(self.rows), 1)

"""A few rules worth reading."""

from typing import Self

import numpy as np

from wekapriori.base.arrays import Array
from wekapriori.base.names import printable
from wekapriori.mine.count.bitmaps import count_bits
from wekapriori.mine.count.rows import LocalRows
from wekapriori.results.rules import Rules
from wekapriori.rules.measures import USUAL
from wekapriori.write import formats

_FIRST_COLUMNS = ("premise_count", "count", "confidence", "estimated_confidence", "lift")
_ONLY_IN_SENTENCES = ("expected_by_size", "holdout_premise_count")


class Shortlist(Rules):
    """Rules in the order in which they were picked. `settings` says what was chosen."""

    @property
    def new_rows(self) -> Array:
        """For each rule, the rows that hold both its sides and those of no earlier rule."""
        return self.extras["new_rows"]

    @property
    def estimated_confidence(self) -> Array:
        """With a target, the confidence that each rule can be expected to have on new rows."""
        return self.extras.get("estimated_confidence", np.full(len(self), np.nan))

    def counted_on(self, rows: LocalRows) -> Self:
        covers = [
            np.zeros_like(rows.everywhere()),
            *(own for _, own in rows.covers(self.members())),
        ]
        explained = count_bits(np.bitwise_or.accumulate(np.vstack(covers)))
        return super().counted_on(rows).with_columns(new_rows=np.diff(explained))

    def __str__(self) -> str:
        heading = "".join(f"{name}: {printable(text)}\n" for name, text in self.settings.items())
        if not len(self):
            return f"{heading}\nFound nothing: no rule is stronger than chance would make it."
        sheet, further = self.sheet(), [name for name in self.measures if name not in USUAL]
        names = dict.fromkeys([*_FIRST_COLUMNS, *further, *self.extras])
        shown = [name for name in names if name in sheet.numbers and name not in _ONLY_IN_SENTENCES]
        width = len(str(len(self)))
        words = "".join(f"{n:>{width}}. {text}\n" for n, text in enumerate(self.sentences(), 1))
        return f"{heading}\n{''.join(formats.text(sheet, shown))}\n{words}".strip("\n")

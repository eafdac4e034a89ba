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

_FIRST_COLUMNS = (
    "premise_count",
    "count",
    "confidence",
    "estimated_confidence",
    "holdout_confidence",
    "lift",
)
_ONLY_IN_SENTENCES = ("expected_by_size", "holdout_premise_count")


class Shortlist(Rules):
    """Rules in the order in which they were picked. `settings` says what was chosen."""

    _WHY_EMPTY = "Found nothing: no rule is stronger than chance would make it."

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

    def _headline(self) -> list[str]:
        names = dict.fromkeys([*_FIRST_COLUMNS, *self.measures[len(USUAL) :], *self.extras])
        known = {"premise_count", "count", *self.measures, *self.extras} - {*_ONLY_IN_SENTENCES}
        return super()._headline() or [name for name in names if name in known]

    def _repr_html_(self) -> str:
        from html import escape

        words = "".join(f"<li>{escape(text)}</li>" for text in self[:10].sentences())
        return f"{super()._repr_html_()}<ol>{words}</ol>"

    def __str__(self) -> str:
        heading = "".join(f"{name}: {printable(text)}\n" for name, text in self.settings.items())
        if not len(self):
            return f"{heading}\n{self._WHY_EMPTY}"
        width = len(str(len(self)))
        words = "".join(f"{n:>{width}}. {text}\n" for n, text in enumerate(self.sentences(), 1))
        return f"{heading}\n{''.join(formats.text(self.sheet()))}\n{words}".strip("\n")

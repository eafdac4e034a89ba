"""How well predictions agree with the true classes."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wekapriori.base.arrays import Array
from wekapriori.base.errors import InputError
from wekapriori.write.formats import aligned, readable


@dataclass(frozen=True, eq=False)
class Score:
    classes: tuple[str, ...]
    confusion: Array  # a row for each true class, a column for each predicted one
    measured_on: str
    n_unlabelled: int  # rows without a class, which cannot be scored

    @classmethod
    def of(cls, classes: tuple[str, ...], actual: Array, predicted: Array, on: str) -> "Score":
        known, size = actual >= 0, len(classes)
        if not known.any():
            raise InputError("no test row has a class; to label new rows, use predict")
        cells = actual[known].astype(np.intp) * size + predicted[known]
        confusion = np.bincount(cells, minlength=size * size).reshape(size, size)
        return cls(classes, confusion, on, int((~known).sum()))

    @property
    def accuracy(self) -> float:
        return float(self.confusion.trace() / self.confusion.sum())

    @property
    def precision(self) -> Array:
        """By class; NaN for one that is never predicted."""
        return self._share_right(axis=0)

    @property
    def recall(self) -> Array:
        """By class; NaN for one that never occurs."""
        return self._share_right(axis=1)

    def to_dict(self) -> dict[str, Any]:
        def listed(shares: Array) -> list[float | None]:
            return [None if np.isnan(share) else share for share in shares.tolist()]

        return {
            "measured_on": self.measured_on,
            "accuracy": self.accuracy,
            "classes": self.classes,
            "confusion": self.confusion.tolist(),
            "precision": listed(self.precision),
            "recall": listed(self.recall),
            "rows_without_class": self.n_unlabelled,
        }

    def __str__(self) -> str:
        right, total = self.confusion.trace(), self.confusion.sum()
        heading = f"Accuracy on {self.measured_on}: {self.accuracy:.1%} ({right} of {total})"
        if self.n_unlabelled:
            heading += f", leaving out {self.n_unlabelled} without a class"
        classes = self.classes
        table = [["true \\ predicted", *classes, "precision", "recall"]]
        for name, counts, *shares in zip(classes, self.confusion, self.precision, self.recall):
            table.append([name, *map(str, counts), *map(readable, shares)])
        return f"{heading}\n\n{aligned(table, '<' + '>' * (len(classes) + 2))}"

    def _share_right(self, axis: int) -> Array:
        totals = self.confusion.sum(axis=axis)
        return np.where(totals > 0, self.confusion.diagonal() / np.maximum(totals, 1), np.nan)

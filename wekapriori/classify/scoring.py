"""How well predictions agree with the true classes."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wekapriori.base.arrays import Array
from wekapriori.base.errors import InputError
from wekapriori.base.names import printable
from wekapriori.write.text import aligned, readable

_FIGURES = ("accuracy", "baseline", "balanced_accuracy", "kappa", "auc", "never_predicted")


@dataclass(frozen=True, eq=False)
class Score:
    classes: tuple[str, ...]
    confusion: Array  # a row for each true class, a column for each predicted one
    measured_on: str
    n_unlabelled: int  # rows without a class, which cannot be scored
    auc: float | None  # for two classes

    @classmethod
    def of(
        cls, classes: tuple[str, ...], actual: Array, predicted: Array, of_first: Array, on: str
    ) -> "Score":
        """`of_first` is each row's probability of the first class."""
        known, size = actual >= 0, len(classes)
        if not known.any():
            raise InputError("no test row has a class; to label new rows, use predict")
        cells = actual[known].astype(np.intp) * size + predicted[known]
        confusion = np.bincount(cells, minlength=size * size).reshape(size, size)
        is_binary = size == 2 and confusion.any(axis=1).all()
        auc = _auc(of_first[actual == 0], of_first[actual == 1]) if is_binary else None
        return cls(classes, confusion, on, int((~known).sum()), auc)

    @property
    def accuracy(self) -> float:
        return float(self.confusion.trace() / self.confusion.sum())

    @property
    def baseline(self) -> float:
        """The accuracy of always giving the commonest class."""
        return float(self.confusion.sum(axis=1).max() / self.confusion.sum())

    @property
    def balanced_accuracy(self) -> float:
        return float(np.nanmean(self.recall))

    @property
    def kappa(self) -> float:
        """Cohen's: how far the accuracy is on the way from chance to perfection."""
        shares = self.confusion / self.confusion.sum()
        by_chance = float(shares.sum(axis=0) @ shares.sum(axis=1))
        return (self.accuracy - by_chance) / (1 - by_chance) if by_chance < 1 else 1.0

    @property
    def never_predicted(self) -> list[str]:
        is_missed = self.confusion.any(axis=1) & ~self.confusion.any(axis=0)
        return [self.classes[at] for at in np.flatnonzero(is_missed)]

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
            **{name: getattr(self, name) for name in _FIGURES},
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
        heading += (
            f"\nMajority baseline: {self.baseline:.1%}; balanced accuracy: "
            f"{self.balanced_accuracy:.1%}; kappa: {self.kappa:.3f}"
        )
        heading += "" if self.auc is None else f"; AUC: {self.auc:.3f}"
        if missed := self.never_predicted:
            heading += f"\nNever predicted: {printable(', '.join(missed))}"
            heading += "; a scorecard with --balanced heeds rare classes"
        classes = self.classes
        table = [["true \\ predicted", *classes, "precision", "recall"]]
        for name, counts, *shares in zip(classes, self.confusion, self.precision, self.recall):
            table.append([name, *map(str, counts), *map(readable, shares)])
        return f"{heading}\n\n{aligned(table, '<' + '>' * (len(classes) + 2))}"

    def _share_right(self, axis: int) -> Array:
        totals = self.confusion.sum(axis=axis)
        return np.where(totals > 0, self.confusion.diagonal() / np.maximum(totals, 1), np.nan)


def _auc(positives: Array, negatives: Array) -> float:
    """The chance that a positive outranks a negative; a tie counts half."""
    rising = np.sort(negatives)
    beaten = rising.searchsorted(positives, "left") + rising.searchsorted(positives, "right")
    return float(beaten.mean() / 2 / len(negatives))

"""How each kind of classifier judges a row, and how it is printed."""

import numpy as np

from wekapriori.base.arrays import Array, distinct_columns
from wekapriori.base.conditions import value_of
from wekapriori.base.names import printable
from wekapriori.classify.model import Classifier, ClassRule, Verdicts
from wekapriori.mine.count.bitmaps import unpack
from wekapriori.mine.count.rows import LocalRows
from wekapriori.write.text import aligned

POINTS_TO_DOUBLE = 10


class RuleList(Classifier):
    """The first rule whose conditions all hold decides a row."""

    method = "cba"

    def _judge(self, rows: LocalRows, members: Array) -> Verdicts:
        deciding = np.full(rows.n_rows, len(self.rules))
        undecided = rows.everywhere()
        for block, covers in rows.covers(members):
            for position, cover in enumerate(covers, block.start):
                deciding[unpack(cover & undecided, rows.n_rows).nonzero()[0]] = position
                undecided &= ~cover
        every = (*self.rules, self.default)
        counts, each = np.array([rule.class_counts for rule in every]), np.arange(len(every))
        labels = np.array([self.classes.index(rule.label) for rule in every])
        shares = counts / counts.sum(axis=1, keepdims=True)
        counted = np.eye(len(every), len(self.rules), dtype=bool)
        return Verdicts(deciding, shares, labels, each, counted)

    def __str__(self) -> str:
        width = len(str(len(self.rules)))
        numbers = [f"{n:>{width}}." for n in range(1, len(self.rules) + 1)] + [" " * (width + 1)]
        listed = (
            f"{number} {rule}  ({rule.correct}/{sum(rule.class_counts)})"
            for number, rule in zip(numbers, (*self.rules, self.default))
        )
        heading = f"Rules for {printable(self.target.name)} (right/matched in training):"
        return "\n".join([heading, "", *listed])


class Scorecard(Classifier):
    """Each rule that holds adds its points to the default's. The class with the most wins."""

    method = "scorecard"

    def _judge(self, rows: LocalRows, members: Array) -> Verdicts:
        blocks = [unpack(covers, rows.n_rows) for _, covers in rows.covers(members)]
        counted, of_row = distinct_columns(np.vstack([np.zeros((0, rows.n_rows), bool), *blocks]))
        points = np.array([rule.points for rule in (*self.rules, self.default)], float)
        totals = counted.T @ points[:-1] + points[-1]
        predicted = totals.argmax(axis=1)
        odds = np.exp2((totals - totals.max(axis=1, keepdims=True)) / POINTS_TO_DOUBLE)

        labels = np.array([self.classes.index(rule.label) for rule in self.rules], int)
        # The strongest rule is the one for the predicted class with the widest spread of points.
        # The default comes last with a strength of a half, so it wins only if there is none.
        gives_points = (points[:-1].max(axis=1) > 0) | (len(self.classes) == 2)
        speaks_for_it = counted.T & (labels == predicted[:, None]) & gives_points
        strength = speaks_for_it * (1 + np.ptp(points[:-1], axis=1))
        strongest = np.column_stack([strength, np.full(len(totals), 0.5)]).argmax(axis=1)
        probabilities = odds / odds.sum(axis=1, keepdims=True)
        return Verdicts(of_row, probabilities, predicted, strongest, counted.T)

    def points_of(self, rule: ClassRule) -> str:
        """A class that is a number gets its column's name, lest it be taken for points."""
        are_numbers = any(value_of(name, "number") is not None for name in self.classes)
        names = self.target.item_names if are_numbers else self.classes
        highest_first = sorted(zip(rule.points, names), key=lambda pair: -pair[0])
        return ", ".join(f"{points:+} {name}" for points, name in highest_first if points) or "0"

    def __str__(self) -> str:
        numbered = [("", self.default), *((f"{n}.", r) for n, r in enumerate(self.rules, 1))]
        card = [
            [n, ", ".join(r.premise) or "every row", str(sum(r.class_counts)), self.points_of(r)]
            for n, r in numbered
        ]
        return (
            f"Scorecard for {printable(self.target.name)}: add up the points of each line that "
            f"holds. A lead of {POINTS_TO_DOUBLE} points doubles the odds.\nThe class with the "
            f"most wins; of equals, the first of {printable(', '.join(self.classes))}.\n\n"
        ) + aligned([["", "if", "rows", "points"], *card], "><><")

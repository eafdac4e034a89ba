"""Find the one conjunction of a few terms that scores best, by a beam search.

A score is a function of sums over the rule's rows, so one matrix product extends every rule in the
beam by every term.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wekapriori.base import threads
from wekapriori.base.arrays import Array, is_run_start
from wekapriori.rules.terms import Terms

# From sums (kinds, rules, terms), each rule's class and its number of terms: what guides the beam,
# and whether the rule may be the answer.
Score = Callable[[Array, Array, int], tuple[Array, Array]]


class Found(NamedTuple):
    score: float
    label: int
    terms: tuple[int, ...]


def best_conjunction(
    terms: Terms, summed: Array, score: Score, width: int, depth: int
) -> Found | None:
    """`summed` has, for each class and each kind of sum, a number for each row.

    >>> holds = np.array([[1, 1, 1, 0], [1, 1, 0, 1]], np.float32)
    >>> from wekapriori.rules.terms import Term
    >>> terms = Terms([Term(None, 0), Term(None, 1)], holds, 2)
    >>> worth = np.array([[[1, 1, -1, -1]]], np.float32)
    >>> best_conjunction(terms, worth, lambda sums, *_: (sums[0], sums[0] > 0), width=2, depth=2)
    Found(score=2.0, label=0, terms=(0, 1))
    """
    if not terms.terms:
        return None
    is_first = is_run_start(np.array([term.column for term in terms.terms]))
    firsts, column = is_first.nonzero()[0], is_first.cumsum() - 1
    beam, best = [Found(0, label, ()) for label in range(len(summed))], None
    for length in range(1, depth + 1):
        threads.checkpoint()
        labels = np.array([rule.label for rule in beam])
        within = (
            summed
            if length == 1
            else summed[labels] * terms.holds[[r.terms for r in beam], :].prod(axis=1)[:, None]
        )
        sums = (within.reshape(-1, within.shape[2]) @ terms.holds.T).reshape(
            len(beam), -1, len(column)
        )
        scores, is_answer = score(
            sums.transpose(1, 0, 2).astype(np.float64), labels[:, None], length
        )
        if length > 1:  # a further term must narrow the rule, and so change some sum
            scores[np.isclose(sums, within.sum(axis=2, keepdims=True), 1e-6).all(axis=1)] = -np.inf

        def leaders(ranked: Array, parents: list[Found], most: int) -> list[Found]:
            found: dict[tuple[int, tuple[int, ...]], Found] = {}
            for at in np.argsort(-ranked, axis=None, kind="stable")[: 6 * most].tolist():
                parent, term = divmod(at, len(column))
                rule = Found(
                    float(ranked[parent, term]),
                    parents[parent].label,
                    tuple(sorted((*parents[parent].terms, term))),
                )
                if rule.score > -np.inf and len(found) < most:
                    found.setdefault(rule[1:], rule)
            return list(found.values())

        for answer in leaders(np.where(is_answer, scores, -np.inf), beam, 1):
            best = answer if best is None or answer.score > best.score else best
        # Neighbouring thresholds would fill the beam, so a rule goes on once with each column.
        is_best_of_column = scores >= np.maximum.reduceat(scores, firsts, axis=1).take(
            column, axis=1
        )
        if not (beam := leaders(np.where(is_best_of_column, scores, -np.inf), beam, width)):
            break
    return best

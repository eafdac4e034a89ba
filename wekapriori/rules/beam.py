"""Beam search for the conjunction of a few selectors that scores best.

A score must depend only on sums over the rows that a rule covers, such as their number and their
hits. One matrix product then gives those sums for every rule of the beam with every selector.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wekapriori.base import threads
from wekapriori.base.arrays import Array, is_run_start
from wekapriori.rules.selectors import Selectors

# Gets the sums (statistics by rules by selectors), each rule's label, and the rules' length.
# Returns the scores, which guide the beam, and whether each rule is acceptable as the answer.
Scorer = Callable[[Array, Array, int], tuple[Array, Array]]


class Conjunction(NamedTuple):
    score: float
    label: int  # the class that it is scored for
    selectors: tuple[int, ...]


def best_conjunction(
    selectors: Selectors,
    statistics: Array,
    scorer: Scorer,
    width: int,
    depth: int,
    baseline: Array | None = None,
) -> Conjunction | None:
    """`statistics` has the numbers to sum, as labels by statistics by rows. Those of `baseline` are
    summed over the rows that are known for a rule, and follow the others.

    Here the two rows that both selectors cover are worth 1 each, and the others -1:

    >>> from wekapriori.rules.selectors import Selector
    >>> covers = np.array([[1, 1, 1, 0], [1, 1, 0, 1]], np.float32)
    >>> selectors = Selectors([Selector(None, 0), Selector(None, 1)], covers, 2)
    >>> worth = np.array([[[1, 1, -1, -1]]], np.float32)
    >>> best_conjunction(selectors, worth, lambda sums, *_: (sums[0], sums[0] > 0), 2, depth=2)
    Conjunction(score=2.0, label=0, selectors=(0, 1))
    """
    if not selectors.listed:
        return None
    opens_column = is_run_start(np.array([selector.column for selector in selectors.listed]))
    beam, best = [Conjunction(0, label, ()) for label in range(len(statistics))], None
    for length in range(1, depth + 1):
        threads.checkpoint()
        scores, is_acceptable = _extensions(beam, selectors, statistics, baseline, scorer, length)
        for answer in _leaders(np.where(is_acceptable, scores, -np.inf), beam, 1):
            best = answer if best is None or answer.score > best.score else best
        # Neighbouring thresholds would fill the beam, so a rule goes on once with each column.
        best_of_column = np.maximum.reduceat(scores, opens_column.nonzero()[0], axis=1)
        goes_on = scores >= best_of_column.take(opens_column.cumsum() - 1, axis=1)
        if not (beam := _leaders(np.where(goes_on, scores, -np.inf), beam, width)):
            break
    return best


def _extensions(
    beam: list[Conjunction],
    selectors: Selectors,
    statistics: Array,
    baseline: Array | None,
    scorer: Scorer,
    length: int,
) -> tuple[Array, Array]:
    """What the scorer says of each rule of the beam with each further selector."""
    labels, within = np.array([rule.label for rule in beam]), statistics
    if length > 1:
        covered = selectors.covers[[rule.selectors for rule in beam], :].prod(axis=1)
        within = statistics[labels] * covered[:, None]
    sums = within.reshape(-1, within.shape[2]) @ selectors.covers.T
    sums = sums.reshape(len(beam), -1, len(selectors.listed))
    every = sums
    if baseline is not None:
        every = np.hstack([sums, _over_known_rows(beam, selectors, baseline[labels])])
    scores, is_acceptable = scorer(every.transpose(1, 0, 2).astype(float), labels[:, None], length)
    if length > 1:  # a further selector must narrow the rule, and so change some sum
        scores[np.isclose(sums, within.sum(axis=2, keepdims=True), 1e-6).all(axis=1)] = -np.inf
    return scores, is_acceptable


def _over_known_rows(beam: list[Conjunction], selectors: Selectors, baseline: Array) -> Array:
    """The sums for each rule of the beam with each further selector."""
    if selectors.known is None:
        return baseline.sum(axis=2, keepdims=True).repeat(len(selectors.listed), axis=2)
    patterns, of_selector = selectors.known
    members = np.array([rule.selectors for rule in beam], int)
    is_known = patterns[of_selector.take(members)].prod(axis=1)
    return ((baseline * is_known[:, None]) @ patterns.T).take(of_selector, axis=2)


def _leaders(scores: Array, beam: list[Conjunction], most: int) -> list[Conjunction]:
    """The best extensions. One can be reached from several rules of the beam, but counts once."""
    found: dict[tuple[int, tuple[int, ...]], Conjunction] = {}
    for at in np.argsort(-scores.round(3), axis=None, kind="stable")[: 6 * most].tolist():
        parent, added = divmod(at, scores.shape[1])
        members = tuple(sorted((*beam[parent].selectors, added)))
        rule = Conjunction(float(scores[parent, added]), beam[parent].label, members)
        if rule.score > -np.inf and len(found) < most:
            found.setdefault((rule.label, members), rule)
    return list(found.values())

"""Closed and maximal itemsets and non-redundant rules, all found along the lattice's links."""

from collections.abc import Iterator

import numpy as np

from wekapriori import job
from wekapriori.arrays import Array, distinct, run_slices
from wekapriori.mine.lattice import Lattice


def without_superset(lattice: Lattice, *, of_equal_count: bool) -> Array:
    """By id, whether an itemset is maximal or, with `of_equal_count`, closed."""
    flags = [np.ones(level.size, bool) for level in lattice.levels]
    for subsets, level, flag in zip(lattice.levels, lattice.levels[1:], flags):
        for link in level.links:
            absorbed = subsets.counts[0].take(link) == level.counts[0] if of_equal_count else None
            flag[link if absorbed is None else link.take(absorbed.nonzero()[0])] = False
    return np.concatenate(flags)


def best_of_simpler(
    lattice: Lattice, premise: Array, consequence: Array, confidence: Array
) -> Array:
    """For each rule, the best confidence among these with its consequence and a proper subset of
    its premise, or -inf. A rule that is no better is redundant.

    The subset may be several items shorter, with no rule in between. So the search first goes down
    through all subsets of the premises, and then carries the best confidence back up.
    """
    held = job.Hold("search for redundant rules", 64 * len(premise), rules="higher thresholds")
    lengths = lattice.lengths(premise)
    by_length = lengths.argsort(kind="stable")
    rules_of = {
        int(lengths[by_length[r.start]]): by_length[r] for r in run_slices(lengths[by_length])
    }
    simpler = np.full(len(premise), -np.inf)
    if len(rules_of) < 2:
        return simpler

    def keys(length: int) -> Array:
        """A rule's key is its consequence, then its premise's position within its level."""
        rules = rules_of.get(length, by_length[:0])
        within = premise.take(rules) - lattice.starts[length]
        return (consequence.take(rules).astype(np.int64) << 32) | within

    def subsets(length: int, nodes: Array) -> Iterator[Array]:
        within = nodes & (2**32 - 1)
        return (nodes - within + link.take(within) for link in lattice.levels[length].links)

    shortest, longest = min(rules_of), max(rules_of)
    nodes = {longest: distinct(keys(longest))}
    for length in range(longest, shortest, -1):
        n_bytes = 8 * sum(map(len, nodes.values())) + 24 * length * len(nodes[length])
        held.resize(64 * len(premise) + n_bytes)
        below = [keys(length - 1), *subsets(length, nodes[length])]
        nodes[length - 1] = distinct(np.concatenate(below))

    best_below = np.zeros(0)
    for length in range(shortest, longest + 1):
        best = np.full(len(nodes[length]), -np.inf)
        if length > shortest:
            for at in job.in_parallel(
                nodes[length - 1].searchsorted, subsets(length, nodes[length])
            ):
                np.maximum(best, best_below.take(at), out=best)
        rules, at = rules_of.get(length, by_length[:0]), nodes[length].searchsorted(keys(length))
        simpler[rules] = best.take(at)
        best[at] = np.fmax(best.take(at), confidence.take(rules))
        best_below = best
    return simpler

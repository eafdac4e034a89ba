"""Which rules are no better than a simpler one, found along the links to their subsets."""

from collections.abc import Iterator

import numpy as np

from wekapriori.base import budget, threads
from wekapriori.base.arrays import Array, distinct, run_slices
from wekapriori.base.store import ItemsetStore
from wekapriori.mine.lattice import LatticeStore, levels_under
from wekapriori.rules.make import RuleBlock, RuleSource


def best_simpler_confidence(
    store: ItemsetStore, premise: Array, consequence: Array, confidence: Array
) -> Array:
    """For each rule, the best confidence among these with its consequence and a proper subset of
    its premise, or -inf. A rule that is no better is redundant.

    The subset may be several items shorter, with no rule in between. So the search first goes down
    through all subsets of the premises, and then carries the best confidence back up.
    """
    reserved = budget.Reservation("search for redundant rules", rules="higher thresholds")
    reserved.resize(64 * len(premise))
    if isinstance(store, LatticeStore):
        levels, lengths = store.lattice.levels, store.lattice.lengths.take(premise)
        place = premise - store.lattice.starts.take(lengths)
    else:
        spanned, place = levels_under(store.members(premise))
        levels, lengths = tuple(spanned), store.lengths(premise)
    by_length = lengths.argsort(kind="stable")
    of_each_length = (by_length[run] for run in run_slices(lengths[by_length]))
    rules_of = {int(lengths[rules[0]]): rules for rules in of_each_length}
    simpler = np.full(len(premise), -np.inf)
    if len(rules_of) < 2:
        return simpler

    def keys(length: int) -> Array:
        """A rule's key is its consequence, then its premise's position within its level."""
        rules = rules_of.get(length, by_length[:0])
        return (consequence.take(rules).astype(np.int64) << 32) | place.take(rules)

    def subsets(length: int, nodes: Array) -> Iterator[Array]:
        within = nodes & (2**32 - 1)
        return (nodes - within + link.take(within) for link in levels[length].links)

    shortest, longest = min(rules_of), max(rules_of)
    nodes = {longest: distinct(keys(longest))}
    for length in range(longest, shortest, -1):
        n_bytes = 8 * sum(map(len, nodes.values())) + 24 * length * len(nodes[length])
        reserved.resize(64 * len(premise) + n_bytes)
        below = [keys(length - 1), *subsets(length, nodes[length])]
        nodes[length - 1] = distinct(np.concatenate(below))

    best_below = np.zeros(0)
    for length in range(shortest, longest + 1):
        best = np.full(len(nodes[length]), -np.inf)
        if length > shortest:
            find = nodes[length - 1].searchsorted
            for at in threads.in_parallel(find, subsets(length, nodes[length])):
                np.maximum(best, best_below.take(at), out=best)
        rules, at = rules_of.get(length, by_length[:0]), nodes[length].searchsorted(keys(length))
        simpler[rules] = best.take(at)
        best[at] = np.fmax(best.take(at), confidence.take(rules))
        best_below = best
    return simpler


def without_redundant(source: RuleSource, block: RuleBlock) -> RuleBlock:
    counts = source.counts(block)
    confidence = counts.r / counts.p
    simpler = best_simpler_confidence(source.premises, block.premise, block.consequence, confidence)
    return block.where(simpler < confidence)

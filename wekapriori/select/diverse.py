"""Pick a few rules that are unlikely to be accidents, strong, and about different rows."""

import math

import numpy as np

from wekapriori.base.arrays import Array
from wekapriori.mine.count.bitmaps import count_bits, pack
from wekapriori.mine.count.rows import LocalRows
from wekapriori.rules.measures import Counts, log_likelihood_gain, wilson_lower_bound

_NOISE_LEVEL = 0.02
_Z = 1.645  # a one-sided 95% bound
_LEAST_NEW_SHARE = 0.25
_RESCORED_AT_ONCE = 256


def is_no_accident(counts: Counts, n_possible: Array) -> Array:
    """Whether chance alone would be expected to give less than one rule as striking as this.

    That expectation is the p-value of a likelihood-ratio test times `n_possible`, the number of
    rules like it that could have been found; so a long rule needs more evidence than a short one.
    If no rule at all stands out by a wide margin, the data is taken for noise.
    """
    r, p, q, n = counts
    gain = log_likelihood_gain(r, p, q / n) + log_likelihood_gain(q - r, n - p, q / n)
    p_value = np.exp(-gain) / np.sqrt(4 * math.pi * gain.clip(1e-9))  # the tail of a normal
    expected: Array = np.where(r / p > q / n, p_value * n_possible, math.inf)
    return expected < (1 if expected.min(initial=math.inf) < _NOISE_LEVEL else 0)


def pick(
    rows: LocalRows, members: Array, consequence: Array, counts: Counts, simpler: Array, n: int
) -> tuple[Array, Array]:
    """The positions of up to `n` rules, and the new rows that each explains (holds in full).

    A rule's score is how far its confidence surely exceeds the base rate, where only the rows that
    no earlier pick explains are evidence; it is halved for each such pick with its consequence.
    Variants come last: rules with few new rows, or within a standard error of a `simpler` one.

    Scores can only fall, so an old score is a bound, and just the leaders are scored again.
    """
    confidence, base_rate = counts.r / counts.p, counts.q / counts.n
    is_padded = wilson_lower_bound(counts.r, counts.p, z=1) <= simpler
    new_rows, variety = counts.r.astype(np.int64), np.ones(len(members))

    def score(at: Array) -> Array:
        gain = wilson_lower_bound(new_rows[at], new_rows[at] / confidence[at], _Z) - base_rate[at]
        is_variant = is_padded[at] | (new_rows[at] < _LEAST_NEW_SHARE * counts.r[at])
        tiered = np.minimum(gain, gain * variety[at]) - 2 * is_variant
        return np.where(new_rows[at] > 0, tiered, -np.inf)

    scores = score(np.arange(len(members)))
    is_fresh = np.ones(len(members), bool)
    unexplained = pack(np.ones(rows.n_rows, bool))
    picks: list[int] = []
    batch = _RESCORED_AT_ONCE
    while len(picks) < n and scores.max(initial=-np.inf) > -np.inf:
        leader = int(scores.argmax())
        if is_fresh[leader]:
            picks.append(leader)
            unexplained &= ~next(rows.covers(members[[leader]]))[1][0]
            variety[consequence == consequence[leader]] /= 2
            scores[leader] = -np.inf
            is_fresh, batch = scores == -np.inf, _RESCORED_AT_ONCE
            continue
        stale = (~is_fresh).nonzero()[0]
        stale = stale[np.argpartition(-scores[stale], min(batch, len(stale)) - 1)[:batch]]
        for block, covers in rows.covers(members[stale]):
            new_rows[stale[block]] = count_bits(covers & unexplained)
        scores[stale], is_fresh[stale], batch = score(stale), True, 2 * batch
    return np.array(picks, int), new_rows[picks]

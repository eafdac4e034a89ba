"""All itemsets or rules at a fixed support."""

import math
from collections.abc import Callable
from typing import Unpack

import numpy as np

from wekapriori import job, prepare
from wekapriori.arrays import Array
from wekapriori.data import Data, Table
from wekapriori.errors import InputError, check_choice, check_fraction, check_whole
from wekapriori.mine.catalog import Catalog
from wekapriori.mine.search import mine
from wekapriori.names import Names, as_list, name_of
from wekapriori.read import Source
from wekapriori.results import Itemsets, Rules
from wekapriori.rules.make import RuleBlock, RuleSource
from wekapriori.rules.metrics import METRICS, least_confidence
from wekapriori.rules.search import RuleSearch
from wekapriori.select.condensed import without_superset
from wekapriori.select.significance import CORRECTIONS
from wekapriori.select.top import Top

KINDS = ("all", "closed", "maximal")

_BYTES_PER_RULE = 32  # in its block, and joined
_SHORTER = {"max_length": "a lower --max-length"}


def find_itemsets(
    data: Source,
    min_support: float | None = None,
    *,
    min_count: int | None = None,
    kind: str = "all",
    max_length: int | None = None,
    zero_as_missing: bool = False,
    class_column: int | str | None = None,
    **options: Unpack[prepare.Options],
) -> Itemsets:
    """The itemsets that at least a fraction `min_support` of the rows, or `min_count` rows, hold.

    A closed itemset has no superset of the same count, and a maximal one no large superset, even
    beyond `max_length`. Shorter itemsets come first; `Itemsets.sort` gives a reading order.
    """
    check_support(min_support, min_count)
    check_choice("--kind", kind, KINDS)
    check_whole("--max-length", max_length)
    # Closed and maximal itemsets need one level more than is asked for.
    with prepare.running(options), job.amending({} if kind == "all" else _SHORTER):
        rows = prepare.on_cluster(data, options) or prepare.binned(
            prepare.loaded(data, options), options, class_column
        )
        lattice = mine(
            rows,
            least_count(rows.n_rows, min_support, min_count),
            without=rows.items.zeros() if zero_as_missing else None,
            max_length=max_length and max_length + (kind != "all"),
        )
        n_levels = min(len(lattice.levels), (max_length or len(lattice.levels)) + 1)
        ids = np.arange(1, lattice.starts[n_levels], dtype=np.int32)
        if kind != "all":
            ids = ids[without_superset(lattice, of_equal_count=kind == "closed").take(ids)]
        return Itemsets(Catalog.of(lattice), ids)


def find_rules(
    data: Source,
    min_support: float | None = None,
    *,
    min_count: int | None = None,
    min_confidence: float = 0.9,
    min_lift: float | None = None,
    min_leverage: float | None = None,
    min_conviction: float | None = None,
    max_length: int | None = None,
    max_consequence: int | None = None,
    target: Names = None,
    require: Names = None,
    exclude: Names = None,
    non_redundant: bool = False,
    alpha: float | None = None,
    correction: str = "holm",
    n_tests: int | None = None,
    top: int | None = None,
    by: str | None = None,
    zero_as_missing: bool = False,
    class_column: int | str | None = None,
    **options: Unpack[prepare.Options],
) -> Rules:
    """The rules that reach a support and every threshold; one exactly on a threshold is kept.

    `target` names items or columns for the consequence, and `require` and `exclude` name items for
    the premise. `non_redundant` judges all those rules. The significance level `alpha` is corrected
    for every rule that the search could have returned, or for `n_tests`.
    Rules are sorted only if `by` or `top` is given.
    """
    check_support(min_support, min_count)
    check_fraction("--min-confidence", min_confidence)
    check_fraction("--alpha", alpha or 0)
    check_whole("--max-length", max_length, least=2)
    check_whole("--max-consequence", max_consequence)
    check_whole("--top", top)
    check_whole("--n-tests", n_tests)
    check_choice("--by", by or "count", ("count", *METRICS))
    check_choice("--correction", correction, CORRECTIONS)
    given = {"lift": min_lift, "leverage": min_leverage, "conviction": min_conviction}
    thresholds = {name: least for name, least in given.items() if least is not None}
    for name in (name for name, least in thresholds.items() if math.isnan(least)):
        raise InputError(f"--min-{name} must be a number, not nan")

    is_filtered = non_redundant or alpha is not None
    remedies = {
        "max_consequence": None
        if max_consequence == 1 or as_list(target)
        else "--max-consequence 1",
        "top": ("a lower --top" if top else "--top") if not is_filtered else None,
    }
    with prepare.running(options), job.amending(remedies):
        rows = prepare.on_cluster(data, options)
        if rows is None:
            table = prepare.loaded(data, options)
            rows = prepare.binned(table, options, class_for(table, class_column, target))
        count = least_count(rows.n_rows, min_support, min_count)
        search = RuleSearch.by_name(rows, target, require, exclude, zero_as_missing)
        bounds = [least_confidence(*pair, count / rows.n_rows) for pair in thresholds.items()]
        source = search.source(count, max([min_confidence, *bounds]), max_length, max_consequence)
        qualifying = _qualifying(source, thresholds)

        if top and not is_filtered:
            rules = Rules(source, _best(source, qualifying, top, by or "confidence"))
        else:
            rules = collect(source, qualifying)
        rules.family = search.family(source.premises.lattice, count, max_length, max_consequence)
        least = {"confidence": min_confidence, **thresholds}
        stated = {
            "target": as_list(target),
            "required": as_list(require),
            "excluded": as_list(exclude),
            "most items": max_length,
            "most consequences": max_consequence,
            "non-redundant": non_redundant and "yes",
            "significant at": alpha is not None
            and f"{alpha:g} ({correction}, among {n_tests or rules.n_tests:.3g} rules)",
            "first": top and f"{top} by {by or 'confidence'}",
        }
        rules.settings = {
            **support_setting(count, rows.n_rows),
            **{f"minimum {metric}": f"{value:g}" for metric, value in least.items()},
            **{name: _as_text(value) for name, value in stated.items() if value},
        }
        is_needed = ~rules.is_redundant() if non_redundant else None
        if alpha is not None:
            p_values = rules.p_values(correction, n_tests)
            rules = rules.with_columns(p_value=p_values)
            is_needed = p_values <= alpha if is_needed is None else is_needed & (p_values <= alpha)
        rules = rules if is_needed is None else rules[is_needed]
        return rules.sort(by or "confidence")[:top] if by or top else rules


def check_support(min_support: float | None, min_count: int | None) -> None:
    if (min_support is None) == (min_count is None):
        raise InputError("give one of --min-support (a fraction) and --min-count (rows)")
    check_fraction("--min-support", min_support or 0)
    check_whole("--min-count", min_count)


def least_count(n_rows: int, min_support: float | None, min_count: int | None = None) -> int:
    """The fewest rows that reach the support.

    >>> 0.07 * 100, least_count(100, 0.07), least_count(100, 0.071), least_count(3, 2 / 3)
    (7.000000000000001, 7, 8, 2)
    """
    if min_support is None:
        return min(min_count or 1, n_rows + 1)
    nearest = round(min_support * n_rows)
    return max(1, nearest if nearest / n_rows >= min_support else nearest + 1)


def support_setting(count: int, n_rows: int) -> dict[str, str]:
    return {"minimum support": f"{count / n_rows:.4g} ({count:,} of {n_rows:,} rows)"}


def _as_text(value: object) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def class_for(data: Data, class_column: int | str | None, target: Names) -> int | str | None:
    """The class for mdl: the one that is given, or else the column of the first target."""
    if class_column is not None or not as_list(target) or not isinstance(data, Table):
        return class_column
    first = f"{name_of(as_list(target)[0])}="
    about = [a.name for a in data.attributes if first.startswith(f"{name_of(a.name)}=")]
    return max(about, key=len, default=None)


def collect(source: RuleSource, choose: Callable[[RuleBlock], RuleBlock]) -> Rules:
    """All chosen rules of a source, within the memory budget."""
    blocks, size = [], 0
    held = job.Hold("rules", rules="higher thresholds", max_consequence="", top="")
    for block in source.blocks(choose):
        blocks.append(block._replace(itemset=np.zeros(0, np.int32)))  # only the descent needs it
        size += block.size
        held.resize(size * _BYTES_PER_RULE, f"stopped at {size:,} rules")
    return Rules(source, RuleBlock.join(blocks))


def _qualifying(
    source: RuleSource, thresholds: dict[str, float]
) -> Callable[[RuleBlock], RuleBlock]:
    def choose(block: RuleBlock) -> RuleBlock:
        for name, least in thresholds.items():
            block = block.where(METRICS[name](source.counts(block)) >= least)
        return block

    return choose


def _best(
    source: RuleSource, qualifying: Callable[[RuleBlock], RuleBlock], n: int, by: str
) -> RuleBlock:
    """The first `n` rules in the order of `Rules.sort`, without holding all."""

    def rate(block: RuleBlock) -> tuple[RuleBlock, Array]:
        block = qualifying(block)
        return block, METRICS["support" if by == "count" else by](source.counts(block))

    def tie_keys(block: RuleBlock) -> list[Array]:
        return [source.premises.ranks(block.premise), source.consequences.ranks(block.consequence)]

    return Top(source, n, rate, tie_keys).ranked()

"""All rules at a fixed support."""

import math
from collections.abc import Callable, Iterable

from wekapriori.api.prepare import Front, check_support, split
from wekapriori.base import budget
from wekapriori.base.errors import InputError, check_choice, check_fraction, check_whole
from wekapriori.base.names import Names, as_list
from wekapriori.base.options import (
    DEFAULT_BINS,
    BinMethod,
    Correction,
    Cuts,
    DecimalMark,
    Layout,
    SortKey,
)
from wekapriori.base.progress import Progress
from wekapriori.read import Source
from wekapriori.results import Rules
from wekapriori.results.rules import support_setting
from wekapriori.rules.make import RuleBlock, RuleSource
from wekapriori.rules.measures import MEASURES, least_confidence, least_count
from wekapriori.rules.search import RuleSearch
from wekapriori.select.leading import falling_counts, is_settled, leading


def find_rules(
    data: Source,
    min_support: float | None = None,
    *,
    min_count: int | None = None,
    min_confidence: float | None = None,
    min_lift: float | None = None,
    min_leverage: float | None = None,
    min_conviction: float | None = None,
    min_length: int | None = None,
    max_length: int | None = None,
    max_consequence: int | None = None,
    target: Names = None,
    require: Names = None,
    exclude: Names = None,
    non_redundant: bool = False,
    alpha: float | None = None,
    correction: Correction = "holm",
    n_tests: int | None = None,
    top: int | None = None,
    by: SortKey | None = None,
    measures: Names = None,
    holdout: float | None = None,
    seed: int = 1,
    zero_as_missing: bool = False,
    class_column: int | str | None = None,
    discretize: BinMethod = "width",
    bins: int = DEFAULT_BINS,
    cuts: Cuts = None,
    layout: Layout | None = None,
    basket: Names = None,
    item: Names = None,
    header: bool | None = None,
    sheet: str | None = None,
    ignore: Names = None,
    nominal: Names = None,
    where: Names = None,
    missing: Names = None,
    decimal: DecimalMark | None = None,
    as_is: bool = False,
    encoding: str = "utf-8",
    item_names: Iterable[object] | None = None,
    max_memory: int | str | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> Rules:
    """The rules that reach a support and every threshold; one exactly on a threshold is kept.

    Parameters
    ----------
    data
        Anything that `load` takes, or a Dask frame or bag.
    min_support, min_count
        The least fraction of the rows, or number of rows, that hold both sides. Give one.
    min_confidence, min_lift, min_leverage, min_conviction
        Thresholds on the measures. If none is given, the confidence must be 0.9.
    min_length, max_length, max_consequence
        The fewest and the most items in both sides together, and the most in the consequence.
    target
        Items or columns; each consequence is one of those items.
    require, exclude
        Items that every premise has; items or columns that none has.
    non_redundant
        Drop a rule if another has its consequence, a part of its premise and its confidence.
    alpha, correction, n_tests
        Keep the rules that pass Fisher's test at this level, corrected for every rule that the
        search could have returned, or else for `n_tests`.
    top, by
        Sort by this measure, and keep so many. Without either the rules are not sorted.
    measures
        Further measures to show and export, such as "odds_ratio".
    holdout, seed
        Keep this fraction of the rows aside, drawn with this seed, and count each rule on it too.
    zero_as_missing
        A column's first label, or its no, is no item.
    discretize, bins, cuts, class_column
        How numeric columns are cut, and into how many bins; one column's own cuts, as "age=17,64"
        or "age=child,17,adult"; and the class, by name or by number from 1.
    layout, basket, item, header, sheet, ignore, nominal, where, missing, decimal, as_is, encoding,
    item_names, max_memory, threads, progress
        As in `load`.
    """
    front = Front.of(locals())
    check_support(min_support, min_count)
    check_fraction("min_confidence", min_confidence or 0)
    check_whole("min_length", min_length)
    check_fraction("alpha", alpha or 0)
    check_whole("max_length", max_length, least=2)
    check_whole("max_consequence", max_consequence)
    check_whole("top", top)
    check_whole("n_tests", n_tests)
    check_choice("by", by or "count", SortKey)
    check_choice("correction", correction, Correction)
    given = {"lift": min_lift, "leverage": min_leverage, "conviction": min_conviction}
    thresholds = {name: least for name, least in given.items() if least is not None}
    for name in (name for name, least in thresholds.items() if math.isnan(least)):
        raise InputError(f"`min_{name}` must be a number, not nan")

    if min_confidence is None:
        min_confidence = 0 if thresholds else 0.9

    is_filtered = non_redundant or alpha is not None
    has_one_consequence = max_consequence == 1 or as_list(target)
    remedies = {
        "max_consequence": None if has_one_consequence else "`max_consequence=1`",
        "top": None if is_filtered else "a lower `top`" if top else "`top`",
    }
    with front.running(), budget.amending(remedies):
        searched, held_out = split(front.load(data) if holdout else data, holdout, seed)
        rows = front.bin(searched) if holdout else front.rows(data)
        count = least_count(rows.n_rows, min_support, min_count)
        search = RuleSearch.by_name(rows, target, require, exclude, zero_as_missing)
        bounds = [least_confidence(*pair, count / rows.n_rows) for pair in thresholds.items()]
        confidence, by_name = max([min_confidence, *bounds]), by or "confidence"
        # A test judges all rules; and a longer rule stands if its simpler one is too short.
        only_free = non_redundant and alpha is None and (min_length or 0) <= 2
        constrained = any(map(as_list, (target, require, exclude)))
        is_plain = not (constrained or thresholds or min_length or max_consequence or only_free)

        def at(least: int) -> Rules:
            source = search.source(least, confidence, max_length, max_consequence, None, only_free)
            qualifying = _qualifying(source, thresholds, min_length or 0)
            if (top or not is_plain) and not (
                max_consequence or as_list(target) or as_list(require)
            ):
                source.check_copies()
            if top and not is_filtered:
                rules = Rules.of(source, leading(source, qualifying, top, by_name, least))
            else:
                rules = Rules.of(
                    source,
                    source.collect(qualifying, source.n_certain(confidence) if is_plain else 0),
                )
            rules.family = search.family(source, count, max_length, max_consequence, least == count)
            return rules.non_redundant() if non_redundant and alpha is None else rules

        highest = int(rows.item_counts.max(initial=0)) if top and alpha is None else 0
        for least in falling_counts(highest, count, by_name):
            with budget.scope():
                rules = at(least)
            if top and least > count and len(rules) >= top:
                nth = rules.sort(by_name).counts(slice(top - 1, top))
                if is_settled(nth, by_name, least):
                    break
        budget.Hold("rules", rules.premises.catalog.nbytes + 12 * len(rules))

        stated = {
            **{
                f"minimum {m}": f"{v:g}"
                for m, v in {"confidence": min_confidence, **thresholds}.items()
            },
            "target": ", ".join(map(str, as_list(target))),
            "required": ", ".join(map(str, as_list(require))),
            "excluded": ", ".join(map(str, as_list(exclude))),
            "fewest items": min_length,
            "most items": max_length,
            "most consequences": max_consequence,
            "non-redundant": non_redundant and "yes",
            "significant at": alpha is not None
            and f"{alpha:g} ({correction}, among {n_tests or rules.n_tests:.3g} rules)",
            "first": top and f"{top} by {by or 'confidence'}",
        }
        rules.settings = support_setting(count, rows.n_rows) | {
            name: str(value) for name, value in stated.items() if value
        }

        if alpha is not None:  # each filter judges all rules
            marked = rules.with_columns(is_kept=~rules.is_redundant()) if non_redundant else rules
            rules = marked.significant(alpha, correction, n_tests)
            rules = rules[rules.extras.pop("is_kept")] if non_redundant else rules
        rules = rules.sort(by_name)[:top] if by or top else rules
        return rules.with_measures(measures).with_holdout(held_out)


def _qualifying(
    source: RuleSource, thresholds: dict[str, float], min_length: int
) -> Callable[[RuleBlock], RuleBlock]:
    def choose(block: RuleBlock) -> RuleBlock:
        for name, least in thresholds.items():
            block = block.where(MEASURES[name](source.counts(block)) >= least)
        if min_length > 2:
            lengths = source.premises.lengths(block.premise) + source.consequences.lengths(
                block.consequence
            )
            block = block.where(lengths >= min_length)
        return block

    return choose

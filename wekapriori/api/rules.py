"""All rules at a fixed support."""

from wekapriori.base import budget
from wekapriori.base.keywords import takes
from wekapriori.base.names import as_list
from wekapriori.mine.count.rows import Rows
from wekapriori.options import RuleOptions
from wekapriori.prepare import (
    binned_rows,
    binning_for,
    hold_out,
    job_for,
    loaded,
    request_for,
    rows_from,
)
from wekapriori.read import Source
from wekapriori.results.rules import Rules, rules_of, support_setting
from wekapriori.select.query import RuleQuery
from wekapriori.write.listing import stated


@takes(RuleOptions)
def find_rules(data: Source, options: RuleOptions) -> Rules:
    """The rules that reach a support and every threshold; one exactly on a threshold is kept.

    `data` is anything that `load` takes, or a Dask frame or bag. Without `top` or `by`, the rules
    are not sorted.
    """
    with job_for(options), budget.amending(_remedies(options)):
        held_out = None
        if options.holdout:
            data, held_out = hold_out(loaded(data, options), options)
            rows: Rows = binned_rows(data, binning_for(options))
        else:
            rows = rows_from(data, request_for(options), binning_for(options))
        rules = _answer(RuleQuery(rows, options))
        if options.alpha is not None:
            rules = _significant(rules, options.alpha, options)
        if options.by or options.top:
            rules = rules.sort(options.sort_key)[: options.top]
        rules = rules.with_measures(options.value and "value")
        return rules.with_measures(options.measures)._with_holdout(held_out)


def _answer(query: RuleQuery) -> Rules:
    source, block, family = query.answer()
    rules = rules_of(source, block, query.search.rows)
    budget.Reservation("rules", rules.premises._store.nbytes + 12 * len(rules))
    rules._family = family
    rules.settings = support_setting(query.min_count, query.n_rows) | _settings(query.options)
    return rules


def _significant(rules: Rules, alpha: float, options: RuleOptions) -> Rules:
    """The test and the filter for redundancy each judge all the rules."""
    rules = rules._tested(alpha, options.correction, options.n_tests)
    keep = rules.extras["p_value"] <= alpha
    if options.non_redundant:
        keep &= ~rules.is_redundant()
    return rules[keep]


def _settings(options: RuleOptions) -> dict[str, str]:
    thresholds = {"confidence": options.confidence_threshold, **options.thresholds}
    settings = {
        **{f"minimum {measure}": f"{least:g}" for measure, least in thresholds.items()},
        "target": ", ".join(map(str, as_list(options.target))),
        "required": ", ".join(map(str, as_list(options.require))),
        "excluded": ", ".join(map(str, as_list(options.exclude))),
        "across": options.across,
        "value": options.value,
        "fewest items": options.min_length,
        "most items": options.max_length,
        "most consequences": options.max_consequence,
        "non-redundant": options.non_redundant and "yes",
        "first": options.top and f"{options.top} by {options.sort_key}",
    }
    return stated(settings)


def _remedies(options: RuleOptions) -> dict[str, str | None]:
    has_one_consequence = options.max_consequence == 1 or as_list(options.target)
    needs_all_rules = options.non_redundant or options.alpha is not None or options.by == "value"
    return {
        "max_consequence": None if has_one_consequence else "`max_consequence=1`",
        "top": None if needs_all_rules else "a lower `top`" if options.top else "`top`",
    }

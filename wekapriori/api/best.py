"""A few rules worth reading, with no thresholds to guess."""

from collections.abc import Iterable

from wekapriori.api.findings.request import Request
from wekapriori.api.findings.targeted import for_target
from wekapriori.api.findings.untargeted import without_target
from wekapriori.api.prepare import Front, check_support, split
from wekapriori.base.errors import InputError, check_whole
from wekapriori.base.names import Names, as_list
from wekapriori.base.options import BinMethod, Cuts, DecimalMark, Layout
from wekapriori.base.progress import Progress
from wekapriori.read import Source
from wekapriori.results import Shortlist
from wekapriori.rules.measures import least_count

_MAX_LENGTH = 4


def best_rules(
    data: Source,
    num_rules: int = 10,
    *,
    target: Names = None,
    require: Names = None,
    exclude: Names = None,
    holdout: float | None = None,
    seed: int = 1,
    min_support: float | None = None,
    min_count: int | None = None,
    max_length: int | None = None,
    measures: Names = None,
    zero_as_missing: bool = False,
    class_column: int | str | None = None,
    discretize: BinMethod | None = None,
    bins: int | None = None,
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
) -> Shortlist:
    """Up to `num_rules` short rules that are strong, well supported and about different rows.

    Parameters
    ----------
    data
        Anything that `load` takes.
    target
        Items or columns; each consequence is one of those items.
    require, exclude
        Items that every premise has; items or columns that none has.
    holdout, seed
        Keep this fraction of the rows aside, drawn with this seed, and count each rule on it too.
    min_support, min_count, max_length
        Limits of the search, which are otherwise chosen from the data.
    zero_as_missing
        A column's first label, or its no, is no item.
    measures
        Further measures to show and export, such as "odds_ratio".
    discretize, bins, cuts, class_column
        How numeric columns are cut, as in `find_rules`. By default thresholds are searched for a
        target, and without one there are three bins of equal frequency.
    layout, basket, item, header, sheet, ignore, nominal, where, missing, decimal, as_is, encoding,
    item_names, max_memory, threads, progress
        As in `load`.
    """
    front = Front.of(locals())
    check_whole("num_rules", num_rules)
    check_whole("max_length", max_length, least=2)
    is_support_given = min_support is not None or min_count is not None
    if is_support_given:
        check_support(min_support, min_count)
    n_required = len(as_list(require))
    if max_length and max_length <= n_required:
        raise InputError(f"`max_length={max_length}` leaves no room for a consequence")
    front = front.with_binning(
        method=discretize or "frequency", bins=bins or 3, few_values=bins or 6
    )

    with front.running():
        searched, held_out = split(front.load(data), holdout, seed)
        request = Request(
            front,
            num_rules,
            as_list(require),
            as_list(exclude),
            zero_as_missing,
            least_count(len(searched), min_support, min_count) if is_support_given else None,
            max_length or max(_MAX_LENGTH, n_required + 2),
        )
        if as_list(target):
            shortlist = for_target(searched, request, bool(discretize or bins), seed)
        else:
            shortlist = without_target(searched, request)
        if held_out is not None:
            shortlist.settings = {**shortlist.settings, "held out": f"{len(held_out):,} rows"}
        return shortlist.with_measures(measures).with_holdout(held_out)

"""Weka's Apriori: lower the support step by step, until enough rules pass."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wekapriori.base import budget, progress
from wekapriori.base.arrays import Array, order_by
from wekapriori.base.data import Numeric, class_named, find_column, is_last
from wekapriori.base.errors import InputError, shown
from wekapriori.base.items import Items
from wekapriori.base.keywords import takes
from wekapriori.base.schema import Schema
from wekapriori.mine.count.rows import Rows
from wekapriori.options import MAX_CYCLES, AprioriOptions
from wekapriori.prepare import binned_rows, job_for, request_for, rows_from
from wekapriori.read import Source, load_for_job
from wekapriori.read.sources import is_partitioned
from wekapriori.results.itemsets import Itemsets
from wekapriori.results.rules import Rules, rules_of, support_setting
from wekapriori.weka.cycle import Cycle, CycleMiner
from wekapriori.weka.ranking import generation_keys
from wekapriori.weka.report import Report
from wekapriori.weka.versions import weka_binning, weka_version

_ALL_RULES = 2**31 - 1  # with class rules, this -N makes Weka go straight to the lower bound


@dataclass(frozen=True, eq=False, repr=False)
class AprioriResult:
    """`str` of it is Weka's report."""

    rules: Rules
    min_support: float
    cycles: int
    _reports: list[Report] = field()

    @cached_property
    def itemsets(self) -> Itemsets:
        """The frequent itemsets in Weka's order; with class rules, the frequent premises."""
        return self._reports[-1].itemsets.sort()

    def pieces(self) -> Iterator[str]:
        """The report, in pieces."""
        for report in self._reports:
            yield from report.pieces()
            yield "\n"

    def __str__(self) -> str:
        return "".join(self.pieces())

    def _repr_html_(self) -> str:
        return self.rules._repr_html_()

    def __repr__(self) -> str:
        ending = f"support {self.min_support:.4g} after {self.cycles} cycles"
        return f"<AprioriResult: {len(self.rules):,} rules at {ending}>"


@takes(AprioriOptions)
def apriori(data: Source, options: AprioriOptions) -> AprioriResult:
    """Run Weka's Apriori: lower the support until enough rules pass. `str` gives Weka's report.

    `data` is anything that `load` takes, or a Dask frame or bag. By default `min_metric` is 1.1 for
    lift and conviction, and 0.1 for leverage.
    """
    with job_for(options):
        rows = _rows(data, options)
        items, is_kept = rows.items, None
        if options.remove_missing_columns:
            is_kept = items.by_column(rows.item_counts) > 0
            if not is_kept.any():
                raise InputError("every value is missing, so `remove_missing_columns` leaves none")
            if options.upper_bound == 1:
                options = options.replace(upper_bound=int(rows.item_counts.max()) / rows.n_rows)
        labels = None
        _check_class(items, options)
        if options.class_rules:
            position = _class_position(items.column_names, items.schema, options, is_kept)
            labels = items.in_column(position)
        with budget.amending(_remedies(options, items)):
            return _descend(CycleMiner(rows, options, labels))


def _descend(miner: CycleMiner) -> AprioriResult:
    options, n_cycles, cycle = miner.options, 0, None
    reports: list[Report] = []
    reserved = budget.Reservation("reports of all cycles", verbose="a run without `verbose`")
    for step in _supports(options, miner.rows.n_rows):
        min_count, n_cycles = miner.min_count(step.support), n_cycles + 1
        if not (options.verbose or step.is_last) and miner.has_too_few_rules(min_count):
            continue
        if cycle is None or min_count != cycle.min_count:
            cycle = None  # frees the last cycle's itemsets before the next are mined
            with progress.stage(f"cycle {n_cycles}, support {step.support:.4g}"), budget.scope():
                progress.report("mining")
                cycle = miner.run(min_count)
        if options.verbose:
            report = _report(miner, cycle, step.support, n_cycles - 1)
            if not report.is_empty:
                reports.append(report)
                reserved.grow(cycle.top.source.premises.nbytes + 16 * len(report.rules) + 2**12)
        if step.is_last or cycle.top.is_full:
            break
    assert cycle is not None
    final = _report(miner, cycle, step.reported, n_cycles)
    _note_the_search(final.rules, miner, cycle, n_cycles)
    return AprioriResult(final.rules, round(step.support, 12), n_cycles, [*reports, final])


class _CycleSupport(NamedTuple):
    support: float
    reported: float  # Weka steps once more and then back, which can change the last bit
    is_last: bool


def _supports(options: AprioriOptions, n_rows: int) -> Iterator[_CycleSupport]:
    """Each cycle's support. It is a running double, which drifts exactly as Weka's does."""
    delta, lower = options.delta, options.lower_bound
    floor = 1 / n_rows if lower * n_rows < 1 else lower
    top = options.upper_bound if weka_version(options).starts_at_upper_bound else 1
    support = max(top - delta, floor)
    if options.class_rules and options.num_rules == _ALL_RULES:
        support = floor
    while True:
        following = support - delta if support == floor or support - delta > floor else floor
        is_whole_step = abs(following + delta - support) <= 1e-9
        reported = following + delta if is_whole_step else support
        yield _CycleSupport(support, reported, is_last=support == floor or not delta)
        if support - floor > delta * MAX_CYCLES:
            raise InputError(
                f"`delta` {delta:g} allows over {MAX_CYCLES:,} cycles; try a larger step"
            )
        support = following


def _report(miner: CycleMiner, cycle: Cycle, support: float, n_cycles: int) -> Report:
    options, source = miner.options, cycle.top.source
    instances, frequent_rules = cycle.min_count, None
    if options.class_rules:
        instances = math.trunc(support * miner.rows.n_rows + 0.5)
        block = miner.search.at_any_confidence(source, cycle.min_count)
        if options.list_itemsets:
            block = block.take(order_by(generation_keys(options, source, block)))
        frequent_rules = rules_of(source, block)
    itemsets = Itemsets(source.premises, np.arange(1, len(source.premises), dtype=np.int32))
    rules = rules_of(source, cycle.top.ranked())
    return Report(options, support, instances, n_cycles, itemsets, frequent_rules, rules)


def _note_the_search(rules: Rules, miner: CycleMiner, cycle: Cycle, n_cycles: int) -> None:
    options = miner.options
    # The data chose the last cycle, so any cycle's rules could have been the answer: the number
    # of tests is multiplied by that of the possible cycles.
    most_cycles = math.ceil(max(options.upper_bound, 1) / options.delta) + 1 if options.delta else 1
    rules._tallied_on(miner.rows)
    rules._family = miner.search.family(cycle.top.source, cycle.min_count).times(most_cycles)
    rules.settings = {
        **support_setting(cycle.min_count, miner.rows.n_rows),
        f"minimum {options.metric_name}": f"{options.threshold:g}",
        "cycles": str(n_cycles),
    }
    if options.metric_name != "confidence" or options.weka == "3.8":  # the report shows it too
        note = "the textbook's, whereas Weka's report adds 1 to the divisor and so is lower"
        rules.settings = {**rules.settings, "conviction": note}


def _rows(source: Source, options: AprioriOptions) -> Rows:
    request, binning = request_for(options, keeps_zeros=True), weka_binning(options)
    if is_partitioned(source) or not options.remove_missing_columns or binning.method != "mdl":
        return rows_from(source, request, binning)
    # Under -R, the class by which MDL cuts is by default the last column that remains.
    data = load_for_job(source, request)
    is_kept = np.array([not column.is_empty(len(data)) for column in data.columns])
    if any(isinstance(a, Numeric) and kept for a, kept in zip(data.attributes, is_kept)):
        position = _class_position(data.names, data.schema, options, is_kept)
        binning = binning._replace(class_column=data.names[position])
    return binned_rows(data, binning)


def _check_class(items: Items, options: AprioriOptions) -> None:
    """Like Weka, refuse a class that is no whole number even where none is needed."""
    given = str(options.class_column)
    if re.fullmatch(r"None|first|last|-?\d+", given, re.IGNORECASE):
        return
    if re.fullmatch(r"\d*\.\d+", given) and given not in items.column_names:
        raise InputError(
            f"`class_column` takes a column, not {given}; for a confidence give "
            f"`min_metric={given}`"
        )
    find_column(items.column_names, given)


def _class_position(
    names: Sequence[str], schema: Schema, options: AprioriOptions, is_kept: Array | None
) -> int:
    """The class column, given which columns remain after -R."""
    column = class_named(names, schema, options.class_column)
    position = find_column(names, column)
    if is_kept is None or is_kept[position]:
        return position
    if is_last(names, column):
        return int(is_kept.nonzero()[0][-1])
    raise InputError(
        f"`remove_missing_columns` removes the class column {shown(names[position])}: "
        "it has no values"
    )


def _remedies(options: AprioriOptions, items: Items) -> dict[str, str | None]:
    remedies = {"min_support": "a higher `lower_bound`" if options.lower_bound < 1 else None}
    if not items.are_baskets and not options.zero_as_missing:
        remedies["ignore"] = (
            "`zero_as_missing` if first labels mean absent, `ignore` for near-constant columns"
        )
    return remedies | {"max_length": None}

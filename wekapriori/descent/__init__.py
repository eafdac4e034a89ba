"""Weka's main loop: lower the support step by step until enough rules pass."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Unpack

import numpy as np

from wekapriori import job, prepare
from wekapriori.arrays import Array
from wekapriori.data import Table, find_column, is_last
from wekapriori.descent.cycle import CycleMiner
from wekapriori.descent.schedule import Step, supports
from wekapriori.errors import InputError, check_choice, check_fraction, shown
from wekapriori.find import support_setting
from wekapriori.mine.rows import Rows
from wekapriori.read import Source
from wekapriori.results import Itemsets, Rules
from wekapriori.rules.metrics import WEKA_METRICS
from wekapriori.versions import weka_version
from wekapriori.write.report import Report, Style

_DEFAULT_MIN_METRIC = {"confidence": 0.9, "lift": 1.1, "leverage": 0.1, "conviction": 1.1}


@dataclass(frozen=True, eq=False, repr=False)
class AprioriResult:
    """`str` of it is Weka's report."""

    rules: Rules
    min_support: float
    cycles: int
    _reports: list[Report] = field()

    @cached_property
    def itemsets(self) -> Itemsets:
        """The large itemsets in Weka's order; with class rules, the large premises."""
        catalog = self._reports[-1].source.premises
        return Itemsets(catalog, np.arange(1, len(catalog.counts)), self.rules.limits).sort()

    def pieces(self) -> Iterator[str]:
        """The report, in pieces."""
        for report in self._reports:
            yield from report.pieces()
            yield "\n"

    def __str__(self) -> str:
        return "".join(self.pieces())

    def __repr__(self) -> str:
        ending = f"support {self.min_support:.4g} after {self.cycles} cycles"
        return f"<AprioriResult: {len(self.rules):,} rules at {ending}>"


def apriori(
    data: Source,
    num_rules: int = 10,
    *,
    metric: str | int = "confidence",
    min_metric: float | None = None,
    delta: float = 0.05,
    upper_bound: float = 1.0,
    lower_bound: float = 0.1,
    significance: float | None = None,
    list_itemsets: bool = False,
    remove_missing_columns: bool = False,
    verbose: bool = False,
    class_rules: bool = False,
    class_column: int | str | None = None,
    zero_as_missing: bool = False,
    delimiters: str = "",
    weka: str = "3.6",
    **options: Unpack[prepare.Options],
) -> AprioriResult:
    """Run Weka's Apriori. The keywords are the long names of its flags, in `wekapriori --help`."""
    metric = {str(i): name for i, name in enumerate(WEKA_METRICS)}.get(str(metric), str(metric))
    check_choice("-T", metric, WEKA_METRICS)
    style = Style(
        weka_version(weka),
        num_rules,
        metric,
        float(_DEFAULT_MIN_METRIC[metric] if min_metric is None else min_metric),
        None if significance in (None, -1) else significance,
        class_rules,
        list_itemsets,
        delimiters if len(delimiters) == 2 else "",
    )
    _check(style, delta, upper_bound, lower_bound)

    with prepare.running(options):
        rows = _rows(data, options, style, class_column, remove_missing_columns)
        filled = np.bincount(rows.items.column, rows.item_counts, len(rows.items.column_names)) > 0
        if remove_missing_columns and not filled.any():
            raise InputError("every value is missing, so -R leaves no attributes")
        if remove_missing_columns and upper_bound == 1:
            upper_bound = int(rows.item_counts.max()) / rows.n_rows
        labels = None
        if class_rules:
            remaining = filled if remove_missing_columns else None
            labels = rows.items.in_column(_class(rows.items.column_names, class_column, remaining))
        miner = CycleMiner(rows, style, labels, zero_as_missing, upper_bound)
        steps = supports(style, rows.n_rows, delta, upper_bound, lower_bound)
        remedies = {"min_support": "a higher -M" if lower_bound < 1 else None, "max_length": None}
        if rows.items.attributes and not zero_as_missing:
            remedies["ignore"] = (
                "-Z if first labels mean absent, --ignore for near-constant columns"
            )
        most_cycles = math.ceil(max(upper_bound, 1) / delta) + 1 if delta else 1
        with job.amending(remedies):
            return _descend(miner, steps, delta, verbose, most_cycles)


def _check(style: Style, delta: float, upper_bound: float, lower_bound: float) -> None:
    if not hasattr(style.num_rules, "__index__"):
        raise InputError(f"-N must be a whole number, not {style.num_rules!r}")
    check_fraction("-D", delta)
    check_fraction("-M", lower_bound)
    check_fraction("-S", style.significance or 0)
    if not 0 < upper_bound <= 2:
        raise InputError(f"-U must be a fraction above 0 and at most 2, not {upper_bound:g}")
    if not math.isfinite(style.min_metric):
        raise InputError(f"-C must be a finite number, not {style.min_metric}")
    if style.metric in ("confidence", "leverage"):
        check_fraction(f"-C, the least {style.metric},", max(style.min_metric, 0))
    if style.class_rules and style.metric != "confidence":
        raise InputError("class rules (-A) are ranked by confidence only; leave out -T")


def _rows(
    source: Source,
    options: prepare.Options,
    style: Style,
    column: int | str | None,
    skip_empty: bool,
) -> Rows:
    if rows := prepare.on_cluster(source, options, style.version):
        return rows
    data = prepare.loaded(source, options)
    if skip_empty and isinstance(data, Table) and options.get("discretize") == "mdl":
        filled = np.array([not column.is_empty(len(data)) for column in data.columns])
        if any(a.labels is None and is_filled for a, is_filled in zip(data.attributes, filled)):
            names = tuple(a.name for a in data.attributes)
            column = names[_class(names, column, filled)]
    return prepare.binned(data, options, column, style.version)


def _class(names: tuple[str, ...], column: int | str | None, remaining: Array | None) -> int:
    """The class column, given which columns remain after -R."""
    position = find_column(names, column)
    if remaining is None or remaining[position]:
        return position
    if is_last(names, column):
        return int(remaining.nonzero()[0][-1])
    raise InputError(f"-R removes the class column {shown(names[position])}: it has no values")


def _descend(
    miner: CycleMiner, steps: Iterator[Step], delta: float, verbose: bool, most_cycles: int
) -> AprioriResult:
    reports: list[Report] = []
    cycle, cycles, held = None, 0, job.Hold("reports of all cycles", verbose="a run without -V")
    for step in steps:
        min_count = miner.min_count(step.support)
        is_shown = verbose or step.is_last
        if not is_shown and miner.is_surely_short(min_count, delta * miner.rows.n_rows):
            cycles += 1
            continue
        if cycle is None or min_count != cycle.min_count:
            cycle = None  # frees the last cycle's itemsets before the next are mined
            with job.stage(f"cycle {cycles + 1}, support {step.support:.4g}"):
                job.report("mining")
                cycle = miner.run(min_count)
        if verbose and not (report := miner.report(cycle, step.support, cycles)).is_empty:
            reports.append(report)
            held.grow(sum(level.nbytes for level in cycle.source.premises.lattice.levels))
            held.grow(16 * report.rules.size + 2**12)
        cycles += 1
        if step.is_last or cycle.top.is_full:
            break

    assert cycle is not None
    final = miner.report(cycle, step.shown, cycles)
    # The data chose the last cycle, so any cycle's rules could have been the answer.
    family = miner.search.family(cycle.source.premises.lattice, cycle.min_count)
    rules = Rules(cycle.source, final.rules, family.times(most_cycles))
    rules.settings = {
        **support_setting(cycle.min_count, miner.rows.n_rows),
        f"minimum {miner.style.metric}": f"{miner.style.min_metric:g}",
        "cycles": str(cycles),
    }
    return AprioriResult(rules, round(step.support, 12), cycles, [*reports, final])

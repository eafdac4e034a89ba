"""Weka's main loop: lower the support step by step until enough rules pass."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from wekapriori.base import budget, progress
from wekapriori.base.arrays import Array, order_by
from wekapriori.mine.count.rows import Rows
from wekapriori.results import Itemsets, Rules
from wekapriori.results.rules import support_setting
from wekapriori.weka.cycle import Cycle, CycleMiner
from wekapriori.weka.order import generation_keys
from wekapriori.weka.report import Report, Style
from wekapriori.weka.schedule import supports
from wekapriori.weka.settings import Descent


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


def descend(rows: Rows, labels: Array | None, descent: Descent, style: Style) -> AprioriResult:
    """`labels` are those of the class, for class rules."""
    miner = CycleMiner(rows, descent, labels)
    reports: list[Report] = []
    cycle, cycles = None, 0
    held = budget.Hold("reports of all cycles", verbose="a run without `verbose`")
    for step in supports(descent, rows.n_rows):
        min_count = miner.min_count(step.support)
        if not (style.verbose or step.is_last) and miner.is_surely_short(min_count):
            cycles += 1
            continue
        if cycle is None or min_count != cycle.min_count:
            cycle = None  # frees the last cycle's itemsets before the next are mined
            with progress.stage(f"cycle {cycles + 1}, support {step.support:.4g}"), budget.scope():
                progress.report("mining")
                cycle = miner.run(min_count)
        if (
            style.verbose
            and not (report := _report(miner, style, cycle, step.support, cycles)).is_empty
        ):
            reports.append(report)
            held.grow(cycle.source.premises.nbytes + 16 * len(report.rules) + 2**12)
        cycles += 1
        if step.is_last or cycle.top.is_full:
            break

    assert cycle is not None
    final = _report(miner, style, cycle, step.shown, cycles)
    # The data chose the last cycle, so any cycle's rules could have been the answer.
    most_cycles = math.ceil(max(descent.upper_bound, 1) / descent.delta) + 1 if descent.delta else 1
    final.rules.family = miner.search.family(cycle.source, cycle.min_count).times(most_cycles)
    final.rules.settings = {
        **support_setting(cycle.min_count, rows.n_rows),
        f"minimum {descent.metric}": f"{descent.min_metric:g}",
        "cycles": str(cycles),
    }
    return AprioriResult(final.rules, round(step.support, 12), cycles, [*reports, final])


def _report(miner: CycleMiner, style: Style, cycle: Cycle, support: float, cycles: int) -> Report:
    descent, source, instances, pairs = miner.descent, cycle.source, cycle.min_count, None
    if descent.class_rules:
        instances = math.trunc(support * miner.rows.n_rows + 0.5)
        block = miner.search.at_any_confidence(source, cycle.min_count)
        if style.list_itemsets:
            block = block.take(order_by(generation_keys(descent, source, block)))
        pairs = Rules.of(source, block)
    itemsets = Itemsets(source.premises, np.arange(1, len(source.premises), dtype=np.int32))
    rules = Rules.of(source, cycle.top.ranked())
    return Report(descent, style, support, instances, cycles, itemsets, pairs, rules)

"""Train a classifier by either method, and measure one by folds."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from wekapriori.api.prepare import Front
from wekapriori.base import progress
from wekapriori.base.data import Numeric, Table, class_named, find_column, with_values
from wekapriori.base.errors import InputError, check_choice, check_fraction, check_whole, shown
from wekapriori.base.names import Names
from wekapriori.base.options import BinMethod, Cuts, DecimalMark, Layout, Method, Pruning
from wekapriori.base.progress import Progress
from wekapriori.classify.model import Classifier, table_of
from wekapriori.classify.scoring import Score
from wekapriori.discretize import Binning, binned
from wekapriori.discretize.conform import as_numbers, conformed
from wekapriori.discretize.given import GivenCuts, parse_cuts
from wekapriori.discretize.wording import Extent
from wekapriori.read import ReadOptions, Source
from wekapriori.read.columns import as_labels
from wekapriori.read.settings import Settings

MAX_CLASSES = 1000


def train_classifier(
    data: Source,
    class_column: int | str | None = None,
    *,
    method: Method | None = None,
    max_rules: int | None = None,
    max_length: int | None = None,
    balanced: bool = False,
    pruning: Pruning | None = None,
    min_support: float | None = None,
    min_confidence: float | None = None,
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
) -> Classifier:
    """Learn a scorecard, where each rule adds points to the classes, or CBA's list of rules.

    Parameters
    ----------
    data
        A table in any form that `load` takes.
    class_column
        A name, or a number from 1; by default the last column.
    method
        By default "scorecard", unless a keyword is given that only "cba" has.
    max_rules
        The most rules. A scorecard has by default up to 20, and more for many classes.
    max_length
        The most items in a rule, the class included: by default 4.
    balanced
        Weigh the classes equally, however rare. Only for a scorecard.
    pruning, min_support, min_confidence
        CBA's guard against overfitting ("aic"), and what its candidates must reach (0.01, 0.5).
    discretize, bins
        How CBA cuts numeric columns ("mdl"), and otherwise into how many bins.
    cuts
        A column's own cuts, such as "age=17,64".
    layout, basket, item, header, sheet, ignore, nominal, where, missing, decimal, as_is, encoding,
    item_names, max_memory, threads, progress
        As in `load`.
    """
    front = Front.of(locals())
    given = {"pruning": pruning, "min_support": min_support, "min_confidence": min_confidence}
    of_cba: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    binning = [name for name, value in (("discretize", discretize), ("bins", bins)) if value]
    method = _method(method, [*of_cba, *binning], balanced)
    check_choice("pruning", pruning or "aic", Pruning)
    check_fraction("min_support", min_support or 0)
    check_fraction("min_confidence", min_confidence or 0)
    check_whole("max_length", max_length, least=2)
    check_whole("max_rules", max_rules)
    with front.running():
        table, position = _labelled(data, class_column, front.reading, front.binning.given)
        table = with_values(table, [name := table.names[position]])
        front = front.with_binning(
            given={k: v for k, v in front.binning.given.items() if k != name}
        )
        model: Classifier
        if method == "cba":
            from wekapriori.classify.cba import rule_list

            front = front.with_binning(method=discretize or "mdl", class_column=name)
            if len(table.attributes[position].labels or ()) < 2:  # which MDL refuses
                front = front.with_binning(method="width", bins=1)
            model = rule_list(front.bin(table), position, max_rules, max_length, **of_cba)
        else:
            from wekapriori.classify.scorecard import scorecard

            model = scorecard(
                _with_given_bins(table, front), position, max_rules, max_length, balanced
            )
    ids = tuple(column.attribute.name for column in table.ids)
    return replace(model, ids=ids, reading=table.reading)


def _method(method: Method | None, only_cba_has: list[str], balanced: bool) -> Method:
    method = method or ("cba" if only_cba_has else "scorecard")
    check_choice("method", method, Method)
    if method == "scorecard" and only_cba_has:
        raise InputError(f"`{only_cba_has[0]}` is only for `method='cba'`")
    if method == "cba" and balanced:
        raise InputError("`balanced` is only for a scorecard; leave out CBA's options")
    return method


def _with_given_bins(table: Table, front: Front) -> Table:
    """A scorecard finds its own thresholds in all other columns."""
    given = front.binning.given
    own = replace(table, columns=tuple(c for c in table.columns if c.attribute.name in given))
    for name in given.keys() - set(table.names):
        find_column(table.names, name)  # which names the nearest
    cut = binned(own, front.binning)
    assert isinstance(cut, Table)
    by_name = dict(zip(cut.names, cut.columns))
    return replace(table, columns=tuple(by_name.get(c.attribute.name, c) for c in table.columns))


def cross_validate(
    data: Source,
    class_column: int | str | None = None,
    *,
    folds: int = 10,
    seed: int = 1,
    **options: Any,
) -> Score:
    """Train on all folds but one, bins included, and predict that one. Folds are stratified.

    It takes all keywords of `train_classifier`.
    """
    check_whole("folds", folds, least=2)
    check_whole("seed", seed, least=0)
    given = parse_cuts(options.get("cuts"))
    reading = Settings.of(options)._replace(spoken_of=(class_column, *given))
    table, position = _labelled(data, class_column, reading, given)
    training = {k: v for k, v in options.items() if k not in ReadOptions.__optional_keys__}
    actual = table.columns[position].dense(len(table))
    shuffled = np.random.default_rng(seed).permutation((actual >= 0).nonzero()[0])
    if folds > len(shuffled):
        raise InputError(
            f"{folds} folds need as many rows, but {len(shuffled)} have a class; see `folds`"
        )
    fold_of = np.full(len(table), -1)
    fold_of[shuffled[actual[shuffled].argsort(kind="stable")]] = np.arange(len(shuffled)) % folds

    predicted, of_first = np.zeros(len(table), np.intp), np.zeros(len(table))
    for fold in range(folds):
        with progress.stage(f"fold {fold + 1} of {folds}"):
            model = train_classifier(
                table.take((fold_of != fold).nonzero()[0]),
                table.attributes[position].name,
                **training,
            )
            tested = (fold_of == fold).nonzero()[0]
            cases = model.cases(table.take(tested))
            predicted[tested] = cases.predicted.take(cases.of_row)
            of_first[tested] = cases.probabilities[cases.of_row, 0]
    return Score.of(model.classes, actual, predicted, of_first, f"{folds} stratified folds")


def _labelled(
    data: Source, class_column: int | str | None, reading: Settings, given: Mapping[str, GivenCuts]
) -> tuple[Table, int]:
    """The table and its class column, whose whole numbers, if it has such, become labels."""
    table = table_of(data, reading)
    position = find_column(table.names, class_named(table, class_column))
    column = table.columns[position]
    name = shown(column.attribute.name)
    if column.is_empty(len(table)):
        raise InputError(f"the class {name} has no values; name another with `class_column`")
    if len(table.columns) < 2:
        raise InputError(f"there is no column but the class {name} to learn from")
    if (cuts := given.get(column.attribute.name)) and not getattr(column.attribute, "cuts", None):
        bins = Binning(given={cuts.column: cuts}).attribute(as_numbers(column).attribute, Extent())
        column = conformed(column, bins, len(table))
    is_measure = (
        isinstance(column.attribute, Numeric) and (np.modf(column.values)[0] ** 2 > 0).any()
    )
    column = as_labels(column)
    n_classes = len(column.attribute.labels or ())
    if is_measure or n_classes > MAX_CLASSES:
        raise InputError(
            f"the class {name} has {n_classes:,} values, like a measure or an id; "
            "name another with `class_column`, or band it with `cuts`"
        )
    columns = (*table.columns[:position], column, *table.columns[position + 1 :])
    return replace(table, columns=columns), position

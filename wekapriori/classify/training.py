"""Train a classifier: bin, mine class rules, put them in order of precedence, and prune."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from wekapriori.api.prepare import Front
from wekapriori.base import progress
from wekapriori.base.arrays import Array
from wekapriori.base.data import Nominal, Numeric, Table, class_named, find_column
from wekapriori.base.errors import InputError, check_choice, check_fraction, check_whole, shown
from wekapriori.base.names import Names
from wekapriori.base.options import DEFAULT_BINS, BinMethod, Cuts, DecimalMark, Layout, Pruning
from wekapriori.base.progress import Progress
from wekapriori.classify.coverage import cover, cut_off
from wekapriori.classify.model import Classifier, ClassRule, table_of
from wekapriori.classify.scoring import Score
from wekapriori.mine.count.bitmaps import count_bits, n_words
from wekapriori.mine.count.rows import LocalRows
from wekapriori.mine.forecast import TooManyItemsetsError
from wekapriori.read import ReadOptions, Source
from wekapriori.read.columns import as_labels
from wekapriori.read.settings import Settings
from wekapriori.results import Rules
from wekapriori.rules.measures import least_count
from wekapriori.rules.search import RuleSearch
from wekapriori.weka.labels import binned_attribute

MAX_CLASSES = 1000

_MAX_LENGTH = 4
_MAX_CANDIDATES = 2_000_000  # of one level; and times the words of a bitmap:
_MAX_WORK = 4_000_000_000


def train_classifier(
    data: Source,
    class_column: int | str | None = None,
    *,
    pruning: Pruning = "aic",
    min_support: float = 0.01,
    min_confidence: float = 0.5,
    max_length: int | None = None,
    discretize: BinMethod = "mdl",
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
) -> Classifier:
    """Learn an ordered list of rules by CBA.

    Parameters
    ----------
    data
        A table in any form that `load` takes.
    class_column
        A name, or a number from 1; by default the last column.
    pruning
        The guard against overfitting; "none" is plain CBA.
    min_support, min_confidence
        What a rule must reach to be a candidate.
    max_length
        The most items in a rule, the class included: by default 4, or less for very wide tables.
    discretize, bins, cuts
        How numeric columns are cut, and into how many bins unless by "mdl".
    layout, basket, item, header, sheet, ignore, nominal, where, missing, decimal, as_is, encoding,
    item_names, max_memory, threads, progress
        As in `load`.
    """
    front = Front.of(locals()).with_binning(label=binned_attribute)
    check_choice("pruning", pruning, Pruning)
    check_fraction("min_support", min_support)
    check_fraction("min_confidence", min_confidence)
    check_whole("max_length", max_length, least=2)
    with front.running():
        table, position = _labelled(data, class_column, front.reading)
        has_class = (table.columns[position].dense(len(table)) >= 0).nonzero()[0]
        table = table if len(has_class) == len(table) else table.take(has_class)
        if len(as_labels(table.columns[position]).attribute.labels) < 2:  # which MDL refuses
            front = front.with_binning(method="width", bins=1)
        rows = front.with_binning(class_column=table.names[position]).bin(table)
        min_count = least_count(len(table), min_support)
        rules, notices = _candidates(rows, position, min_count, min_confidence, max_length)
        return _pruned(rows, position, rules, pruning == "aic", notices)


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
    table, position = _labelled(
        data, class_column, Settings.of(options)._replace(spoken_of=(class_column,))
    )
    training = {k: v for k, v in options.items() if k not in ReadOptions.__optional_keys__}
    actual = table.columns[position].dense(len(table))
    shuffled = np.random.default_rng(seed).permutation((actual >= 0).nonzero()[0])
    if folds > len(shuffled):
        raise InputError(
            f"{folds} folds need as many rows, but {len(shuffled)} have a class; see `folds`"
        )
    fold_of = np.full(len(table), -1)
    fold_of[shuffled[actual[shuffled].argsort(kind="stable")]] = np.arange(len(shuffled)) % folds

    predicted = np.zeros(len(table), np.intp)
    for fold in range(folds):
        with progress.stage(f"fold {fold + 1} of {folds}"):
            model = train_classifier(
                table.take((fold_of != fold).nonzero()[0]),
                table.attributes[position].name,
                **training,
            )
            tested = (fold_of == fold).nonzero()[0]
            predicted[tested] = model.rule_classes().take(model.deciding_rules(table.take(tested)))
    return Score.of(model.classes, actual, predicted, f"{folds} stratified folds")


def _labelled(data: Source, class_column: int | str | None, reading: Settings) -> tuple[Table, int]:
    """The table and its class column, whose whole numbers, if it has such, become labels."""
    table = table_of(data, reading)
    position = find_column(table.names, class_named(table, class_column))
    column = table.columns[position]
    name = shown(column.attribute.name)
    if column.is_empty(len(table)):
        raise InputError(f"the class {name} has no values; name another with `class_column`")
    if len(table.columns) < 2:
        raise InputError(f"there is no column but the class {name} to learn from")
    is_measure = (
        isinstance(column.attribute, Numeric) and (np.modf(column.values)[0] ** 2 > 0).any()
    )
    column = labelled = as_labels(column)
    n_classes = len(labelled.attribute.labels)
    if is_measure or n_classes > MAX_CLASSES:
        raise InputError(
            f"the class {name} has {n_classes:,} values, like a measure or an id; "
            "name another with `class_column`, or bin it first with wekapriori discretize"
        )
    columns = (*table.columns[:position], column, *table.columns[position + 1 :])
    return replace(table, columns=columns), position


def _candidates(
    rows: LocalRows, position: int, min_count: int, min_confidence: float, max_length: int | None
) -> tuple[Rules, tuple[str, ...]]:
    """Class rules in order of precedence, and a notice if they had to be kept short."""
    single_bins = [i for i, a in enumerate(rows.items.attributes) if a.cuts == ()]
    search = RuleSearch(
        rows, rows.items.in_column(position), excluded=rows.items.starts[single_bins]
    )
    most = min(
        _MAX_CANDIDATES,
        _MAX_WORK // n_words(rows.n_rows),
        8 * _MAX_CANDIDATES // len(search.targets),
    )
    length = max_length or _MAX_LENGTH
    while True:
        try:
            source = search.source(
                min_count, min_confidence, length, 1, None if max_length else most
            )
            break
        except TooManyItemsetsError:
            length -= 1
    notice = f"the table is wide, so rules have at most {length} items; see `max_length`"
    # A redundant rule comes after its generalisation, which leaves it nothing to cover.
    rules = Rules.of(source, source.collect()).non_redundant().sort("confidence")
    return rules, (notice,) if length < (max_length or _MAX_LENGTH) else ()


def _pruned(
    rows: LocalRows, position: int, rules: Rules, guarded: bool, notices: tuple[str, ...]
) -> Classifier:
    items, attributes = rows.items, rows.items.attributes
    classes = attributes[position].labels
    class_bitmaps = rows.bitmaps(items.in_column(position))
    labels = rules.consequences.members().reshape(-1) - items.starts[position]
    kept = cut_off(list(cover(rows, rules.premises, labels, class_bitmaps, guarded)), labels)

    def class_rule(members: Array, label: int, counts: Array) -> ClassRule:
        conditions = tuple(items.pair(item) for item in members.tolist() if item >= 0)
        return ClassRule(conditions, classes[label], int(counts[label]), tuple(counts.tolist()))

    positions = [k.position for k in kept]
    members = rules.premises[positions].members()
    counts = [count_bits(c & class_bitmaps) for _, covers in rows.covers(members) for c in covers]
    left = kept[-1].left if kept and kept[-1].left.any() else count_bits(class_bitmaps)
    bare = [Nominal(a.name, a.labels, a.cuts, form=a.form and "number") for a in attributes]
    return Classifier(
        features=(*bare[:position], *bare[position + 1 :]),
        target=bare[position],
        rules=tuple(map(class_rule, members, labels[positions], counts)),
        default=class_rule(members[:0].ravel(), int(left.argmax()), left),
        notices=notices,
        reading=items.reading,
    )

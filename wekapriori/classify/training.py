"""Train a classifier: bin, mine class rules, put them in order of precedence, and prune."""

from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from wekapriori import job, prepare
from wekapriori.arrays import Array
from wekapriori.classify.coverage import cover, cut_off
from wekapriori.classify.model import Classifier, ClassRule, table_of
from wekapriori.classify.scoring import Score
from wekapriori.data import Attribute, Table, find_column
from wekapriori.errors import InputError, check_choice, check_fraction, check_whole, shown
from wekapriori.find import collect, least_count
from wekapriori.mine.bitmaps import count_bits, n_words
from wekapriori.mine.rows import LocalRows
from wekapriori.mine.search import TooManyItemsetsError
from wekapriori.read import ReadOptions, Source
from wekapriori.read.columns import as_labels
from wekapriori.results import Rules
from wekapriori.rules.search import RuleSearch

PRUNINGS = ("aic", "none")
MAX_CLASSES = 1000

_MAX_LENGTH = 4
_MAX_CANDIDATES = 2_000_000  # of one level; and times the words of a bitmap:
_MAX_WORK = 4_000_000_000


def train_classifier(
    data: Source,
    class_column: int | str | None = None,
    *,
    pruning: str = "aic",
    min_support: float = 0.01,
    min_confidence: float = 0.5,
    max_length: int | None = None,
    **options: Unpack[prepare.Options],
) -> Classifier:
    """Learn an ordered rule list. `pruning="none"` is plain CBA. Bins are chosen by MDL.

    Rules have up to four items, the class included, or fewer if the table is too wide for that;
    `max_length` overrides both.
    """
    check_choice("--pruning", pruning, PRUNINGS)
    check_fraction("--min-support", min_support)
    check_fraction("--min-confidence", min_confidence)
    check_whole("--max-length", max_length, least=2)
    with prepare.running(options):
        table, position = _labelled(data, class_column, options)
        has_class = (table.columns[position].dense(len(table)) >= 0).nonzero()[0]
        table = table if len(has_class) == len(table) else table.take(has_class)
        is_constant = len(table.attributes[position].labels or ()) < 2  # which MDL refuses
        binning: prepare.Options = {"discretize": "width", "bins": 1} if is_constant else options
        rows = prepare.binned(
            table, {"discretize": "mdl", **binning}, table.attributes[position].name
        )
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
    check_whole("--folds", folds, least=2)
    check_whole("--seed", seed, least=0)
    table, position = _labelled(data, class_column, options)  # type: ignore[arg-type]
    training = {k: v for k, v in options.items() if k not in ReadOptions.__optional_keys__}
    actual = table.columns[position].dense(len(table))
    shuffled = np.random.default_rng(seed).permutation((actual >= 0).nonzero()[0])
    if folds > len(shuffled):
        raise InputError(
            f"{folds} folds need as many rows, but {len(shuffled)} have a class; see --folds"
        )
    fold_of = np.full(len(table), -1)
    fold_of[shuffled[actual[shuffled].argsort(kind="stable")]] = np.arange(len(shuffled)) % folds

    predicted = np.zeros(len(table), np.intp)
    for fold in range(folds):
        with job.stage(f"fold {fold + 1} of {folds}"):
            model = train_classifier(
                table.take((fold_of != fold).nonzero()[0]),
                table.attributes[position].name,
                **training,
            )
            tested = (fold_of == fold).nonzero()[0]
            predicted[tested] = model.rule_classes().take(model.deciding_rules(table.take(tested)))
    return Score.of(model.classes, actual, predicted, f"{folds} stratified folds")


def _labelled(
    data: Source, class_column: int | str | None, options: prepare.Options
) -> tuple[Table, int]:
    """The table and its class column, whose whole numbers, if it has such, become labels."""
    table = table_of(data, prepare.read_options(options))
    position = find_column([attribute.name for attribute in table.attributes], class_column)
    column = table.columns[position]
    name = shown(column.attribute.name)
    if column.is_empty(len(table)):
        raise InputError(f"the class {name} has no values; name another with -c")
    if len(table.columns) < 2:
        raise InputError(f"there is no column but the class {name} to learn from")
    is_measure = column.attribute.labels is None and (np.modf(column.values)[0] ** 2 > 0).any()
    column = as_labels(column)
    n_classes = len(column.attribute.labels or ())
    if is_measure or n_classes > MAX_CLASSES:
        raise InputError(
            f"the class {name} has {n_classes:,} values, like a measure or an id; "
            "name another with -c, or bin it first with wekapriori discretize"
        )
    columns = (*table.columns[:position], column, *table.columns[position + 1 :])
    return replace(table, columns=columns), position


def _candidates(
    rows: LocalRows, position: int, min_count: int, min_confidence: float, max_length: int | None
) -> tuple[Rules, tuple[str, ...]]:
    """Class rules in order of precedence, and a notice if they had to be kept short."""
    single_bins = [i for i, a in enumerate(rows.items.attributes or ()) if a.cuts == ()]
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
    notice = f"the table is wide, so rules have at most {length} items; see --max-length"
    # A redundant rule comes after its generalisation, which leaves it nothing to cover.
    rules = collect(source, lambda block: block).non_redundant().sort("confidence")
    return rules, (notice,) if length < (max_length or _MAX_LENGTH) else ()


def _pruned(
    rows: LocalRows, position: int, rules: Rules, guarded: bool, notices: tuple[str, ...]
) -> Classifier:
    items, attributes = rows.items, rows.items.attributes or ()
    classes = attributes[position].labels or ()
    class_bitmaps = rows.bitmaps(items.in_column(position))
    labels = rules.consequences.ids - 1
    kept = cut_off(list(cover(rows, rules.premises, labels, class_bitmaps, guarded)), labels)

    def class_rule(members: Array, label: int, counts: Array) -> ClassRule:
        conditions = tuple(items.pair(item) for item in members.tolist() if item < len(items))
        return ClassRule(conditions, classes[label], int(counts[label]), tuple(counts.tolist()))

    positions = [k.position for k in kept]
    members = rules.premises.catalog.members(rules.premises.ids[positions])
    counts = [count_bits(c & class_bitmaps) for _, covers in rows.covers(members) for c in covers]
    left = kept[-1].left if kept and kept[-1].left.any() else count_bits(class_bitmaps)
    bare = [Attribute(a.name, a.labels, a.cuts) for a in attributes]
    return Classifier(
        features=(*bare[:position], *bare[position + 1 :]),
        target=bare[position],
        rules=tuple(map(class_rule, members, labels[positions], counts)),
        default=class_rule(members[:0].ravel(), int(left.argmax()), left),
        notices=notices,
        reading=items.reading,
    )

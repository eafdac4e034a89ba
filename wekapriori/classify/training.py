"""Train a classifier by either method, and measure one by folds."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from wekapriori.base import budget, progress
from wekapriori.base.arrays import grouped_folds
from wekapriori.base.data import (
    Column,
    Numeric,
    Table,
    class_named,
    find_column,
    with_columns,
    with_values,
)
from wekapriori.base.errors import InputError, shown
from wekapriori.base.keywords import takes
from wekapriori.classify.model import Classifier, table_of
from wekapriori.classify.scoring import Score
from wekapriori.discretize import Binning
from wekapriori.discretize.conform import as_numbers, conformed
from wekapriori.discretize.given import GivenCuts, parse_cuts
from wekapriori.discretize.wording import Extent
from wekapriori.options import TrainingOptions, ValidationOptions
from wekapriori.prepare import binned_rows, binning_for, job_for, request_for
from wekapriori.read import Source
from wekapriori.read.columns import as_labels
from wekapriori.rules.customers import customers_of

MAX_CLASSES = 1000


@takes(TrainingOptions)
def train_classifier(data: Source, options: TrainingOptions) -> Classifier:
    """Learn a scorecard, where each rule adds points to the classes, or CBA's list of rules.

    `data` is a table in any form that `load` takes. By default the class is its last column.
    """
    with job_for(options):
        return _trained(*_labelled(data, options), options)


@takes(ValidationOptions)
def cross_validate(data: Source, options: ValidationOptions) -> Score:
    """Train on all folds but one, bins included, and predict that one. Folds are stratified, and
    keep each customer's rows together."""
    with job_for(options):
        table, position = _labelled(data, options)
        actual, n_folds = table.columns[position].dense(len(table)), options.folds
        shuffled = np.random.default_rng(options.seed).permutation((actual >= 0).nonzero()[0])
        if n_folds > len(shuffled):
            raise InputError(
                f"{n_folds} folds need as many rows, but {len(shuffled)} have a class; see `folds`"
            )
        folds = grouped_folds(actual, shuffled, n_folds, customers_of(table))
        if folds.max() < n_folds - 1:
            raise InputError(f"{n_folds} folds need as many customers; see `folds`")
        predicted, of_first = np.zeros(len(table), np.intp), np.zeros(len(table))
        for fold in range(n_folds):
            with progress.stage(f"fold {fold + 1} of {n_folds}"), budget.scope():
                training = table.take(np.flatnonzero(folds != fold))
                tested = np.flatnonzero(folds == fold)
                budget.Reservation("data", training.nbytes)
                model = _trained(training, position, options)
                verdicts = model._verdicts(table.take(tested))
            predicted[tested], of_first[tested] = verdicts.by_row()
    return Score.of(model.classes, actual, predicted, of_first, f"{n_folds} stratified folds")


def _trained(table: Table, position: int, options: TrainingOptions) -> Classifier:
    name, binning = table.names[position], binning_for(options)
    table = with_values(table, [name])
    binning = binning._replace(given={k: cuts for k, cuts in binning.given.items() if k != name})
    model: Classifier
    if options.is_cba:
        from wekapriori.classify.cba import rule_list

        binning = binning._replace(method=options.discretize or "mdl", class_column=name)
        if len(table.attributes[position].labels or ()) < 2:  # which MDL refuses
            binning = binning._replace(method="width", bins=1)
        model = rule_list(binned_rows(table, binning), position, options)
    else:
        from wekapriori.classify.scorecard import scorecard

        model = scorecard(_with_given_bins(table, binning.given), position, options)
    ids = tuple(column.attribute.name for column in table.ids)
    return replace(model, ids=ids, schema=table.schema)


def _with_given_bins(table: Table, given: Mapping[str, GivenCuts]) -> Table:
    """The table with just those columns binned that the user has cut."""
    binning = Binning(given=given)
    binning.check_columns(table.names)

    def binned_if_cut(column: Column) -> Column:
        if column.attribute.name not in given:
            return column
        bins = binning.attribute(as_numbers(column).attribute, Extent())
        return conformed(column, bins, len(table))

    return with_columns(table, map(binned_if_cut, table.columns))


def _labelled(data: Source, options: TrainingOptions) -> tuple[Table, int]:
    """The table and the position of its class. A class of whole numbers becomes labels."""
    table = table_of(data, request_for(options))
    named = class_named(table.names, table.schema, options.class_column)
    position = find_column(table.names, named)
    name, cuts = table.names[position], parse_cuts(options.cuts)
    if table.columns[position].is_empty(len(table)):
        raise InputError(f"the class {shown(name)} has no values; name another with `class_column`")
    if len(table.columns) < 2:
        raise InputError(f"there is no column but the class {shown(name)} to learn from")
    if name in cuts:
        table = _with_given_bins(table, {name: cuts[name]})
    column = table.columns[position]
    is_numeric = isinstance(column.attribute, Numeric)
    has_fractions = is_numeric and (np.modf(column.values)[0] ** 2 > 0).any()
    labels = as_labels(column)
    n_classes = len(labels.attribute.labels)
    is_measure = is_numeric and n_classes > max(15, len(table) / 8)
    if has_fractions or is_measure or n_classes > MAX_CLASSES:
        raise InputError(
            f"the class {shown(name)} has {n_classes:,} values, like a measure or an id; "
            "name another with `class_column`, or band it with `cuts`"
        )
    return with_columns(table, (labels if c is column else c for c in table.columns)), position

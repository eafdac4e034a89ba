"""The records that `predict` writes."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from wekapriori.base.arrays import Coded
from wekapriori.base.data import Column, Table
from wekapriori.base.errors import unknown_name
from wekapriori.classify.kinds import Scorecard
from wekapriori.classify.model import Classifier, ClassRule
from wekapriori.options import PredictOptions
from wekapriori.read import Source
from wekapriori.read.request import listed
from wekapriori.write.records import records, with_input_columns


def predictions(
    model: Classifier, data: Source, options: PredictOptions, format: str
) -> Iterator[str]:
    """The ids or the kept columns, then the prediction, its confidence and the rules behind it."""
    kept = listed(options.keep)
    table = model._read(data, options, kept)
    verdicts = model._verdicts(table)
    predicted, probabilities = verdicts.predicted, verdicts.probabilities
    by_case: dict[str, list[Any]] = {
        "prediction": [model.classes[label] for label in predicted.tolist()],
        "confidence": probabilities[np.arange(len(predicted)), predicted].tolist(),
        "rule": list(map(str, model._strongest_rules(verdicts))),
    }
    if options.all_rules:
        counted = model._counted_rules(verdicts)
        by_case["all_rules"] = [[_with_points(model, rule) for rule in case] for case in counted]
    if format == "json":
        by_case["probabilities"] = [dict(zip(model.classes, row)) for row in probabilities.tolist()]
    fields = {name: Coded(values, verdicts.of_row) for name, values in by_case.items()}
    carried, n_rows = _carried_columns(model, table, kept), len(table)
    return records(n_rows, with_input_columns(carried, n_rows, np.arange(n_rows), fields), format)


def _carried_columns(model: Classifier, table: Table, kept: list[str]) -> list[Column]:
    columns = {column.attribute.name: column for column in (*table.ids, *table.columns)}
    if unknown := [name for name in kept if name not in columns]:
        known = [column.name for column in table.schema.columns] or list(columns)
        raise unknown_name("column", unknown[0], known)
    ids = [*(name for name in model.ids if name in columns), *(c.attribute.name for c in table.ids)]
    return [columns[name] for name in dict.fromkeys(kept or ids)]


def _with_points(model: Classifier, rule: ClassRule) -> str:
    if isinstance(model, Scorecard):
        return f"{', '.join(rule.premise)}: {model.points_of(rule)}"
    return str(rule)

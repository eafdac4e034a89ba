"""The rows that `predict` writes, as CSV or JSON."""

from collections.abc import Iterator

import numpy as np

from wekapriori.base.errors import unknown_name
from wekapriori.base.names import Names
from wekapriori.classify.kinds import Scorecard
from wekapriori.classify.model import Classifier, ClassRule
from wekapriori.read import ReadOptions, Source
from wekapriori.read.settings import listed
from wekapriori.write.records import records


def predictions(
    model: Classifier, data: Source, options: ReadOptions, format: str, keep: Names, all_rules: bool
) -> Iterator[str]:
    """The ids or the kept columns, then the prediction, its confidence and the rules behind it."""
    kept = listed(keep)
    table = model.read(data, options, kept=kept)
    columns = {column.attribute.name: column for column in (*table.ids, *table.columns)}
    for name in (name for name in kept if name not in columns):
        raise unknown_name("column", name, list(columns))
    ids = [*(name for name in model.ids if name in columns), *(c.attribute.name for c in table.ids)]
    cases = model.cases(table)

    def with_points(rule: ClassRule) -> str:
        if isinstance(model, Scorecard):
            return f"{', '.join(rule.premise)}: {model.points_of(rule)}"
        return str(rule)

    fields: dict[str, list[object]] = {
        "prediction": [model.classes[own] for own in cases.predicted.tolist()],
        "confidence": cases.probabilities[
            np.arange(len(cases.predicted)), cases.predicted
        ].tolist(),
        "rule": list(map(str, model.strongest_rules(cases))),
    }
    if all_rules:
        fields["all_rules"] = [list(map(with_points, own)) for own in model.counted_rules(cases)]
    if format == "json":
        fields["probabilities"] = [
            dict(zip(model.classes, own)) for own in cases.probabilities.tolist()
        ]
    carried = [columns[name] for name in dict.fromkeys(kept or ids)]
    return records(
        carried,
        np.arange(len(table)),
        len(table),
        {n: (v, cases.of_row) for n, v in fields.items()},
        format,
    )

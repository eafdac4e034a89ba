"""Open a saved classifier."""

import os

from wekapriori.base.items import Items
from wekapriori.classify.kinds import RuleList, Scorecard
from wekapriori.classify.model import Classifier, ClassRule
from wekapriori.saved import SavedClassRule, SavedModel, load_saved, require


def load_classifier(file: str | os.PathLike[str]) -> Classifier:
    """The model that `Classifier.save` wrote, in this release or an earlier one."""
    return load_saved(file, SavedModel, _classifier)


def _classifier(saved: SavedModel) -> Classifier:
    features = tuple(column.attribute() for column in saved.features)
    target = saved.target.attribute()
    items, classes = Items.of_attributes(features), target.labels
    number = items.numbers_by_pair()
    require(len(number) == len(items), "a column is listed twice")
    require(not saved.default.conditions, "the default has conditions")

    def rule(entry: SavedClassRule) -> ClassRule:
        counts, points = entry.class_counts, entry.points
        are_known = entry.label in classes and number.keys() >= {*entry.conditions}
        require(are_known, "a rule has an unknown label")
        require(len(counts) == len(classes) and any(counts), "a rule has wrong counts")
        require(len(points) == len(classes) or saved.method == "cba", "a rule has wrong points")
        members = [number[pair] for pair in entry.conditions]
        return ClassRule.of(items, members, classes, classes.index(entry.label), counts, points)

    kind = RuleList if saved.method == "cba" else Scorecard
    rules, default = tuple(map(rule, saved.rules)), rule(saved.default)
    return kind(features, target, rules, default, tuple(saved.ids), schema=saved.schema)

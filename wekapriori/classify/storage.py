"""Classifiers as JSON. Version 1 knew only CBA, and had each rule's conditions by column."""

import os

from wekapriori.base.items import Items
from wekapriori.classify.kinds import RuleList, Scorecard
from wekapriori.classify.model import Classifier, ClassRule
from wekapriori.results import stored
from wekapriori.results.stored import Saved, require

FORMAT, FORMAT_VERSION = "wekapriori-classifier", 2


def model_as_dict(model: Classifier) -> Saved:
    def rule(r: ClassRule) -> Saved:
        own = {"if": r.conditions, "then": r.label, "class_counts": r.class_counts}
        return own | ({"points": r.points} if r.points else {})

    return {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "method": model.method,
        "features": list(map(stored.saved_attribute, model.features)),
        "class": stored.saved_attribute(model.target),
        "rules": list(map(rule, model.rules)),
        "default": rule(model.default),
        "ids": list(model.ids),
        "reading": stored.saved_reading(model.reading),
    }


def load_classifier(file: str | os.PathLike[str]) -> Classifier:
    """The model that `Classifier.save` wrote, in this release or an earlier one."""
    return stored.load(file, FORMAT, FORMAT_VERSION, "model", _classifier)


def _from_version_1(saved: Saved) -> Saved:
    for rule in (*saved["rules"], saved["default"]):
        rule["if"] = list(rule["if"].items())
    return saved | {"method": "cba", "ids": [], "reading": {}}


def _classifier(saved: Saved) -> Classifier:
    saved = _from_version_1(saved) if saved["version"] == 1 else saved
    features = tuple(map(stored.attribute_of, saved["features"]))
    target, items = stored.attribute_of(saved["class"]), Items.of_attributes(features)
    number, classes = {items.pair(item): item for item in range(len(items))}, target.labels
    require(len(number) == len(items), "a column is listed twice")
    kinds: dict[str, type[Classifier]] = {"cba": RuleList, "scorecard": Scorecard}
    kind = kinds[saved["method"]]

    def are_whole(numbers: list[object], least: int) -> bool:
        are_in_range = all(type(n) is int and least <= n < 2**53 for n in numbers)
        return are_in_range and len(numbers) == len(classes)

    def rule(entry: Saved) -> ClassRule:
        conditions, label, counts = (
            list(map(tuple, entry["if"])),
            entry["then"],
            entry["class_counts"],
        )
        require(label in classes and number.keys() >= {*conditions}, "a rule has an unknown label")
        require(are_whole(counts, 0) and any(counts), "a rule has wrong counts")
        points = entry["points"] if kind is Scorecard else ()
        require(kind is RuleList or are_whole(list(points), -(2**53)), "a rule has wrong points")
        members = [number[pair] for pair in conditions]
        made = ClassRule.of(items, members, classes, classes.index(label), counts)
        return made._replace(points=tuple(points))

    require(
        isinstance(saved["rules"], list) and not saved["default"]["if"], "the rules are no list"
    )
    require(stored.are_texts(saved["ids"]), "the ids are no names")
    rules, reading = tuple(map(rule, saved["rules"])), stored.reading_of(saved["reading"])
    return kind(features, target, rules, rule(saved["default"]), (*saved["ids"],), reading=reading)

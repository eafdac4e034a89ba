"""Read a saved classifier, trusting nothing in the file."""

import json
import math
import os
from itertools import pairwise
from typing import Any

from wekapriori.base.data import Nominal
from wekapriori.base.errors import InputError
from wekapriori.classify.model import FORMAT, FORMAT_VERSION, Classifier, ClassRule
from wekapriori.read.text.chunks import chunks_of


def load_classifier(file: str | os.PathLike[str]) -> Classifier:
    """The model that `Classifier.save` wrote, in this release or an earlier one."""
    try:
        saved = json.loads(b"".join(chunk.encoded() for chunk in chunks_of(file, "utf-8")))
        _require(
            isinstance(saved, dict) and saved.get("format") == FORMAT, "it is another kind of JSON"
        )
        _require(type(saved["version"]) is int and saved["version"] > 0, "its version is no number")
        if saved["version"] > FORMAT_VERSION:
            raise InputError(
                f"is a model of version {saved['version']}, which needs a newer wekapriori"
            )
        return _classifier(saved)
    except InputError as error:
        raise InputError(f"{os.fspath(file)}: {error}") from None
    except (
        ValueError,
        KeyError,
        TypeError,
        AttributeError,
        OverflowError,
        RecursionError,
    ) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        problem = f"is damaged or is no model ({cause}); save one with `save`"
        raise InputError(f"{os.fspath(file)}: {problem}") from None


def _classifier(saved: dict[str, Any]) -> Classifier:
    features, target = tuple(map(_attribute, saved["features"])), _attribute(saved["class"])
    labels_of = {feature.name: set(feature.labels) for feature in features}
    _require(len(labels_of) == len(features), "a column is listed twice")
    classes = target.labels

    def rule(entry: dict[str, Any]) -> ClassRule:
        conditions, label, counts = tuple(entry["if"].items()), entry["then"], entry["class_counts"]
        is_known = label in classes and all(v in labels_of.get(k, ()) for k, v in conditions)
        _require(is_known, "a rule has an unknown label")
        are_counts = all(type(count) is int and count >= 0 for count in counts)
        _require(
            are_counts and len(counts) == len(classes) and any(counts), "a rule has wrong counts"
        )
        return ClassRule(conditions, label, counts[classes.index(label)], tuple(counts))

    _require(
        isinstance(saved["rules"], list) and not saved["default"]["if"], "the rules are no list"
    )
    return Classifier(features, target, tuple(map(rule, saved["rules"])), rule(saved["default"]))


def _attribute(entry: dict[str, Any]) -> Nominal:
    name, labels, cuts = entry["name"], entry["labels"], entry.get("cuts")
    are_texts = isinstance(labels, list) and all(isinstance(text, str) for text in [name, *labels])
    _require(are_texts and len(set(labels)) == len(labels), "a column has wrong labels")
    if cuts is not None:
        are_rising = all(map(math.isfinite, cuts)) and all(a <= b for a, b in pairwise(cuts))
        _require(are_rising and len(labels) == len(cuts) + 1, "a column has wrong cuts")
    return Nominal(
        name,
        tuple(labels),
        None if cuts is None else tuple(cuts),
        form=None if cuts is None else "number",
    )


def _require(condition: bool, problem: str) -> None:
    if not condition:
        raise ValueError(problem)

"""What saved models and saved rules share: versioned JSON, of which nothing is trusted."""

import json
import math
import os
from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import Any, TypeVar, get_args

from wekapriori.base.conditions import Condition, is_sound
from wekapriori.base.data import Form, Nominal
from wekapriori.base.errors import InputError
from wekapriori.base.names import as_list, name_of
from wekapriori.read.text.chunks import chunks_of
from wekapriori.write.files import replace_file

Saved = dict[str, Any]
Made = TypeVar("Made")

_LISTS = ("item_names", "heading", "listed", "needs_values")
_NAMES = ("basket", "item", "ignore", "nominal", "where", "missing")  # one text, or a list
_PLAIN = {"encoding": str, "decimal": str, "layout": str, "sheet": str, "shape": str, "width": int}
_PLAIN |= {"as_is": bool, "header": bool, "has_integers": bool}


def save(file: str | os.PathLike[str], saved: Saved) -> None:
    """Each entry of a list goes on a line of its own."""

    def text(value: object) -> str:
        if isinstance(value, list) and value:
            return "[\n  " + ",\n  ".join(map(encode, value)) + "\n ]"
        return encode(value)

    encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode
    fields = (f' "{name}": {text(value)}' for name, value in saved.items())
    replace_file(file, ["{\n", ",\n".join(fields), "\n}\n"])


def load(
    file: str | os.PathLike[str], format: str, newest: int, noun: str, make: Callable[[Saved], Made]
) -> Made:
    try:
        saved = json.loads(b"".join(chunk.encoded() for chunk in chunks_of(file, "utf-8")))
        require(isinstance(saved, dict) and saved.get("format") == format, "it is other JSON")
        require(type(saved["version"]) is int and saved["version"] > 0, "its version is no number")
        if saved["version"] > newest:
            raise InputError(f"has version {saved['version']}, which needs a newer wekapriori")
        return make(saved)
    except InputError as error:
        raise InputError(f"{os.fspath(file)}: {error}") from None
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        OverflowError,
        RecursionError,
    ) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        problem = f"is damaged or is no {noun} ({cause}); make one with `save`"
        raise InputError(f"{os.fspath(file)}: {problem}") from None


def require(condition: bool, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


def are_texts(values: object) -> bool:
    return isinstance(values, list) and all(isinstance(value, str) for value in values)


def saved_attribute(attribute: Nominal) -> Saved:
    own = {
        "name": attribute.name,
        "labels": attribute.labels,
        "form": attribute.form,
        "cuts": attribute.cuts,
        "tests": [condition.tests for condition in attribute.conditions] or None,
        "zero": attribute.zero or None,
    }
    return {name: value for name, value in own.items() if value is not None}


def attribute_of(entry: Saved) -> Nominal:
    name, labels, cuts = entry["name"], entry["labels"], entry.get("cuts")
    require(are_texts([name]) and are_texts(labels), "a column has wrong labels")
    require(len(set(labels)) == len(labels), "a column has wrong labels")
    if cuts is not None:
        are_rising = all(map(math.isfinite, cuts)) and all(a <= b for a, b in pairwise(cuts))
        require(are_rising and len(labels) == len(cuts) + 1, "a column has wrong cuts")
    form, zero = entry.get("form", None if cuts is None else "number"), entry.get("zero", 0)
    conditions = tuple(Condition(name, tuple(map(tuple, own))) for own in entry.get("tests", ()))
    require(form in (None, *get_args(Form)) and type(zero) is int, "a column has a wrong form")
    are_sound = all(map(is_sound, conditions)) and list(map(str, conditions)) in ([], labels)
    require(
        are_sound and (not (form and labels) or cuts is not None or bool(conditions)),
        "a column has wrong tests",
    )
    return Nominal(
        name, tuple(labels), None if cuts is None else tuple(cuts), zero, form, conditions
    )


def saved_reading(reading: Mapping[str, Any]) -> Saved:
    def plain(name: str, value: Any) -> object:
        if name in _PLAIN:
            return _PLAIN[name](value)
        if name in _NAMES and isinstance(value, str):
            return value
        return [word if isinstance(word, str) else name_of(word) or "" for word in as_list(value)]

    return {name: plain(name, value) for name, value in reading.items() if value is not None}


def reading_of(saved: Saved) -> Mapping[str, Any]:
    for name, value in saved.items():
        is_names = name in _NAMES and isinstance(value, str)
        is_list = name in (*_LISTS, *_NAMES) and are_texts(value)
        require(is_names or is_list or type(value) is _PLAIN.get(name), f"{name} is wrong")
    require("width" not in saved or "shape" in saved, "the shape is missing")
    return {name: tuple(value) if name in _LISTS else value for name, value in saved.items()}

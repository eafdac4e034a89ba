"""The formats of saved rules and models. Both are JSON with a version, which msgspec checks.

A change to a format needs a new version number, a migration, and a file in `tests/fixtures`.
"""

import json
import math
import os
from collections.abc import Callable, Iterator
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar

import msgspec
import numpy as np
from msgspec import Meta, Struct

from wekapriori.base import conditions
from wekapriori.base.arrays import Array
from wekapriori.base.conditions import Condition, Form
from wekapriori.base.data import Nominal
from wekapriori.base.errors import InputError
from wekapriori.base.names import as_list
from wekapriori.base.schema import Schema
from wekapriori.read.grammar import NO_ITEMS
from wekapriori.read.grid import column_names
from wekapriori.read.request import all_positions, listed, positions
from wekapriori.read.text.chunks import chunks_of
from wekapriori.rules.known import KnownRowsServe

Count = Annotated[int, Meta(ge=0, lt=2**53)]
Points = Annotated[int, Meta(gt=-(2**53), lt=2**53)]
Side = Annotated[list[Count], Meta(min_length=1)]
Tests = Annotated[
    tuple[tuple[Literal["=", "!=", "<", "<=", ">", ">="], str], ...],
    Meta(min_length=1, max_length=2),
]


def require(condition: object, problem: str) -> None:
    """For what a type cannot say. `load` turns the error into a message about the file."""
    if not condition:
        raise ValueError(problem)


class SavedColumn(Struct, omit_defaults=True):
    name: str
    labels: tuple[str, ...]
    form: Form | None = None
    cuts: tuple[float, ...] | None = None
    tests: tuple[Tests, ...] | None = None  # of each label that is a condition
    zero: int = 0

    @classmethod
    def of(cls, column: Nominal) -> Self:
        tests: Any = tuple(condition.tests for condition in column.conditions) or None
        return cls(column.name, column.labels, column.form, column.cuts, tests, column.zero)

    def attribute(self) -> Nominal:
        labels, cuts = self.labels, self.cuts
        form = self.form or (None if cuts is None else "number")
        conditions = tuple(Condition(self.name, tests) for tests in self.tests or ())
        require(len(set(labels)) == len(labels), "a column has wrong labels")
        if cuts is not None:
            are_rising = all(map(math.isfinite, cuts)) and list(cuts) == sorted(cuts)
            require(are_rising and len(labels) == len(cuts) + 1, "a column has wrong cuts")
        if conditions or (form and cuts is None):
            require(tuple(map(str, conditions)) == labels, "a column has wrong tests")
        return Nominal(self.name, labels, cuts, self.zero, form, conditions)


class SavedExtra(Struct):
    """A further column of some rules. JSON has no infinity or NaN, so those go as words."""

    name: str
    is_real: bool
    values: list[bool | int | float | str]

    @classmethod
    def of(cls, name: str, column: Array) -> Self:
        if column.dtype.kind != "f":
            return cls(name, False, column.tolist())
        return cls(name, True, [v if math.isfinite(v) else json.dumps(v) for v in column.tolist()])

    def column(self) -> object:
        return np.array(self.values, float) if self.is_real else self.values


class Saved(Struct, tag_field="format"):
    NOUN: ClassVar[str]
    NEWEST: ClassVar[int]

    version: Annotated[int, Meta(ge=1)]

    @staticmethod
    def migrated(document: dict[str, Any]) -> dict[str, Any]:
        """The JSON of any older version, in the form of the newest."""
        return document


class SavedRules(Saved, tag="wekapriori-rules"):
    NOUN: ClassVar[str] = "file of saved rules"
    NEWEST: ClassVar[int] = 2

    is_shortlist: bool
    n_rows: Annotated[int, Meta(ge=1, lt=2**53)]
    n_tests: int
    settings: dict[str, str]
    measures: tuple[str, ...]
    schema: Schema
    items: list[str]  # of baskets
    columns: list[SavedColumn]  # of a table
    # The item numbers of the premise and of the consequence; the counts of both, and of each.
    rules: list[tuple[Side, Side, Count, Count, Count]]
    extras: list[SavedExtra]
    known_rows_serve: KnownRowsServe = "nothing"
    tallies: dict[str, list[list[Count]]] = {}  # columns of counts
    customer: str | None = None
    n_customers: Count = 0
    item_counts: tuple[Count, ...] = ()  # of baskets
    labels: list[str] = []  # the names of items that were mined by id
    values: tuple[float, ...] | None = None  # of the rules
    base_points: tuple[float, ...] | None = None  # of a recommender's items

    @staticmethod
    def migrated(document: dict[str, Any]) -> dict[str, Any]:
        if document["version"] == 1:
            document["schema"] = _schema_of(document["reading"], not document["columns"])
        return document


class SavedClassRule(Struct, omit_defaults=True, rename={"conditions": "if", "label": "then"}):
    conditions: tuple[tuple[str, str], ...]  # a column and a label
    label: str
    class_counts: tuple[Count, ...]
    points: tuple[Points, ...] = ()


class SavedModel(Saved, tag="wekapriori-classifier", rename={"target": "class"}):
    NOUN: ClassVar[str] = "model"
    NEWEST: ClassVar[int] = 3

    method: Literal["scorecard", "cba"]
    features: list[SavedColumn]
    target: SavedColumn
    rules: list[SavedClassRule]
    default: SavedClassRule
    ids: list[str]
    schema: Schema

    @staticmethod
    def migrated(document: dict[str, Any]) -> dict[str, Any]:
        if document["version"] == 1:  # it knew only CBA, and had each rule's conditions by column
            for rule in (*document["rules"], document["default"]):
                rule["if"] = list(rule["if"].items())
            document |= {"method": "cba", "ids": [], "reading": {}}
        if document["version"] < 3:
            document["schema"] = _schema_of(document["reading"], are_baskets=False)
        return document


def _schema_of(reading: dict[str, Any], are_baskets: bool) -> dict[str, Any]:
    """Up to 0.2.0 a file held the user's options and the heading, and not what had been guessed."""
    layout = reading.get("shape", "slots" if are_baskets else "table")
    heading = reading.get("heading")
    names = column_names([*(heading or ()), *[""] * (reading.get("width", 0) - len(heading or ()))])
    ignored = {at for at, name in enumerate(names) if name not in reading.get("listed", names)}
    tests = [_condition_in(text, names, are_baskets) for text in as_list(reading.get("where"))]
    words = listed(reading.get("ignore"), names)
    return {
        **{name: reading[name] for name in _UNCHANGED if name in reading},
        "layout": layout,
        "columns": _columns_of(reading, layout, names, ignored),
        "has_header": heading is not None or not (names or are_baskets),
        "further_headers": None,
        "has_totals": None,
        "missing": listed(reading["missing"]) if "missing" in reading else None,
        "conditions": tests,
        "line_columns": [c.column for c in tests if c.tests and not c.is_equality],
        "ignored_items": [word for word in words if ignored.isdisjoint(positions(word, names))],
        "is_declared": "shape" not in reading,
    }


def _columns_of(
    reading: dict[str, Any], layout: str, names: list[str], ignored: set[int]
) -> list[dict[str, Any]]:
    """They get only the roles that options gave, and no types, which the items then supply."""

    keys, items, codes = (
        all_positions(reading.get(n), names) for n in ("basket", "item", "nominal")
    )
    if reading.get("layout") == "pairs" and not (keys or items):
        keys, items = ([at] for at in sorted({*range(len(names))} - ignored)[:2])
    role = dict.fromkeys(ignored, "ignored")
    if keys and items and layout == "log":
        role |= dict.fromkeys(keys, "id") | dict.fromkeys(items, "mined")
    return [
        {
            "name": name,
            "role": role.get(at, "mined" if layout == "table" else "other"),
            "type": "code" if at in codes else None,
            "decimal": reading.get("decimal"),
            "missing": NO_ITEMS if layout == "log" else (),
        }
        for at, name in enumerate(names)
    ]


def _condition_in(text: str, names: list[str], are_baskets: bool) -> Condition:
    """ARFF's column names were not saved, so the text itself must show its column."""
    columns = names if names or are_baskets else [conditions.subject_of(text)]
    return conditions.parse(text, columns) or Condition(text, ())


_FAULTS_OF_A_FILE = (ValueError, LookupError, TypeError, AttributeError, RecursionError)
_UNCHANGED = ("encoding", "sheet", "item_names", "as_is", "has_integers", "needs_values")


Format = TypeVar("Format", bound=Saved)
Made = TypeVar("Made")


def as_json(saved: Saved) -> Iterator[str]:
    """Each entry of a list goes on a line of its own."""
    encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode

    def text(value: object) -> str:
        if isinstance(value, list) and value:
            return "[\n  " + ",\n  ".join(map(encode, value)) + "\n ]"
        return encode(value)

    fields = (f' "{name}": {text(value)}' for name, value in msgspec.to_builtins(saved).items())
    yield from ("{\n", ",\n".join(fields), "\n}\n")


def load_saved(
    file: str | os.PathLike[str], kind: type[Format], make: Callable[[Format], Made]
) -> Made:
    """What `make` makes of a file. Any fault in the file is an error that names it."""
    try:
        document = json.loads(b"".join(chunk.encoded() for chunk in chunks_of(file, "utf-8")))
        tag = document.get("format") if isinstance(document, dict) else None
        require(tag == kind.__struct_config__.tag, "it is other JSON")
        if document["version"] > kind.NEWEST:
            raise InputError(f"has version {document['version']}, which needs a newer wekapriori")
        return make(msgspec.convert(kind.migrated(document), kind))
    except InputError as error:
        raise InputError(f"{os.fspath(file)}: {error}") from None
    except (*_FAULTS_OF_A_FILE, msgspec.MsgspecError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        problem = f"is damaged or is no {kind.NOUN} ({cause})".replace("`", "'")
        raise InputError(f"{os.fspath(file)}: {problem}; make one with `save`") from None

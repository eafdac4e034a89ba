"""Rules as one self-contained page. Its template, style and script are in the folder `page`."""

import json
import math
from base64 import b64encode
from collections.abc import Iterator
from hashlib import sha256
from importlib.resources import files
from string import Template

from wekapriori.base.arrays import Array, factorize
from wekapriori.base.catalog import Catalog
from wekapriori.write.formats import shown_numbers
from wekapriori.write.sheet import Sheet

MAX_RULES = 250_000

_SCRIPTS = ("rules", "words", "filters", "table", "scatter", "graph", "start")


def page(sheet: Sheet) -> Iterator[str]:
    """Each column goes as its distinct values and each rule's choice of them."""
    shown, consequences = slice(0, MAX_RULES), sheet.sets["consequence"][0]
    content = {
        "total": sheet.size,
        "nRows": consequences.n_rows,
        "noun": "baskets" if consequences.items.are_baskets else "rows",
        "settings": list(sheet.settings.items()),
        "whyEmpty": sheet.why_empty,
        "sides": {name: _side(catalog, ids[shown]) for name, (catalog, ids) in sheet.sets.items()},
        "numbers": {name: _column(column(shown)) for name, column in sheet.numbers.items()},
        "headline": list(dict.fromkeys(["premise_count", *shown_numbers(sheet)])),
    }
    template, style, *scripts = (
        files("wekapriori.write").joinpath("page", name).read_text("utf-8")
        for name in ("page.html", "page.css", *(f"{name}.js" for name in _SCRIPTS))
    )
    script = "\n".join(scripts)
    yield Template(template).substitute(
        style=style,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        content=json.dumps(content, separators=(",", ":")).replace("<", "\\u003c"),
    )


def _side(catalog: Catalog, ids: Array) -> dict[str, object]:
    unique, choice = factorize(ids)
    members = catalog.members(unique)
    used, places = factorize(members[members >= 0])
    return {
        "names": [catalog.items.names[item] for item in used.tolist()],
        "lengths": catalog.lengths(unique).tolist(),
        "members": places.tolist(),
        "choice": choice.tolist(),
    }


def _column(values: Array) -> dict[str, object]:
    unique, choice = factorize(values)
    kind = "text" if values.dtype.kind in "bO" else "real" if values.dtype.kind == "f" else "whole"
    return {"kind": kind, "values": list(map(_number, unique.tolist())), "choice": choice.tolist()}


def _number(value: float) -> float | str:
    """What JSON has no number for goes as text that JavaScript reads as one."""
    if isinstance(value, bool | str):
        return str(value)
    return value if math.isfinite(value) else json.dumps(value)

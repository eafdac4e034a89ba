"""Rules as one self-contained page. Its template, style and script are in the folder `page`."""

import json
import math
from base64 import b64encode
from collections.abc import Iterator
from hashlib import sha256
from importlib.resources import files
from string import Template

from wekapriori.base.arrays import Array, factorize
from wekapriori.base.store import ItemsetStore
from wekapriori.write.listing import Listing
from wekapriori.write.text import AMOUNTS, endings, noun_of, shown_numbers

MAX_RULES = 250_000

_SCRIPTS = ("rules", "words", "filters", "table", "scatter", "graph", "start")


def page(listing: Listing) -> Iterator[str]:
    """Each column goes as its distinct values and each rule's choice of them."""
    shown = slice(0, MAX_RULES)
    texts, choice = endings(listing, shown)
    content = {
        "total": listing.size,
        "amounts": AMOUNTS,
        "noun": noun_of(listing),
        "endings": {"values": texts, "choice": choice.tolist()},
        "settings": list(listing.settings.items()),
        "whyEmpty": listing.why_empty,
        "sides": {
            name: _side(store, ids[shown]) for name, (store, ids) in listing.itemsets.items()
        },
        "numbers": {name: _column(column(shown)) for name, column in listing.numbers.items()},
        "headline": list(dict.fromkeys(["premise_count", *shown_numbers(listing)])),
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


def _side(store: ItemsetStore, ids: Array) -> dict[str, object]:
    unique, choice = factorize(ids)
    members = store.members(unique)
    used, places = factorize(members[members >= 0])
    names, item_ids = store.items.names, store.items.column_names
    return {
        "names": [names[item] for item in used.tolist()],
        "ids": [item_ids[item] for item in used.tolist() if store.items.catalogue.labels],
        "lengths": store.lengths(unique).tolist(),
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

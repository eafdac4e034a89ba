"""Rules as one self-contained page. Its template, style and script are in the folder `page`."""

import json
import math
from base64 import b64encode
from collections.abc import Iterator
from hashlib import sha256
from importlib.resources import files
from string import Template

import numpy as np

from wekapriori.base.errors import InputError
from wekapriori.write.formats import ONLY_IN_EXPORTS
from wekapriori.write.sheet import Sheet

MAX_RULES = 20_000

_LEFT_OUT = (*ONLY_IN_EXPORTS, "holdout_premise_count")


def page(sheet: Sheet) -> Iterator[str]:
    if "premise" not in sheet.sets:
        raise InputError("the page shows rules; write itemsets as text, csv or json")
    shown = slice(0, MAX_RULES)
    sides = {name: catalog.listed(ids[shown], list) for name, (catalog, ids) in sheet.sets.items()}
    numbers = {
        name: column(shown) for name, column in sheet.numbers.items() if name not in _LEFT_OUT
    }
    content = {
        "total": sheet.size,
        "settings": list(sheet.settings.items()),
        **sides,
        "numbers": {name: list(map(_number, values.tolist())) for name, values in numbers.items()},
        "texts": [name for name, values in numbers.items() if values.dtype.kind in "bO"],
        "whole": [
            name for name, values in numbers.items() if np.issubdtype(values.dtype, np.integer)
        ],
    }

    template, style, script = (
        files("wekapriori.write").joinpath("page", name).read_text("utf-8")
        for name in ("page.html", "page.css", "page.js")
    )
    yield Template(template).substitute(
        style=style,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        content=json.dumps(content, separators=(",", ":")).replace("<", "\\u003c"),
    )


def _number(value: float) -> float | str:
    """What JSON has no number for goes as text that JavaScript reads as one."""
    if isinstance(value, bool | str):
        return str(value)
    return value if math.isfinite(value) else "Infinity" if value > 0 else "NaN"

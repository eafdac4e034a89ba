"""Rules as JSON. A rule is a line: the item numbers of its two sides, and the counts of both
sides together, of the premise and of the consequence."""

import json
import math
import os
from dataclasses import replace

import numpy as np

from wekapriori.base import job
from wekapriori.base.arrays import Array
from wekapriori.base.catalog import FlatCatalog
from wekapriori.base.items import Items
from wekapriori.results import stored
from wekapriori.results.itemsets import Itemsets
from wekapriori.results.rules import Rules
from wekapriori.results.shortlist import Shortlist
from wekapriori.results.stored import Saved, are_texts, require
from wekapriori.rules.family import Family
from wekapriori.rules.measures import MEASURES, USUAL

FORMAT, FORMAT_VERSION = "wekapriori-rules", 1

_BYTES_PER_RULE = 700


def save_rules(rules: Rules, file: str | os.PathLike[str]) -> None:
    rules.check_room("saved rules", _BYTES_PER_RULE * len(rules))
    items, numbers = rules.items, range(len(rules.items))
    sides = [s.catalog.build(s.ids, numbers, list) for s in (rules.premises, rules.consequences)]
    columns = [*(sets.take(position) for sets, position in sides), *rules.counts()[:3]]
    saved = {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "is_shortlist": isinstance(rules, Shortlist),
        "n_rows": rules.n_rows,
        "n_tests": rules.n_tests,
        "settings": dict(rules.settings),
        "measures": rules.measures,
        "reading": stored.saved_reading(items.reading),
        "items": list(items.names) if items.are_baskets else [],
        "columns": list(map(stored.saved_attribute, items.attributes)),
        "rules": list(zip(*(column.tolist() for column in columns))),
        "extras": [_saved_extra(name, values) for name, values in rules.extras.items()],
    }
    stored.save(file, saved)


def load_rules(file: str | os.PathLike[str]) -> Rules:
    """The rules that `Rules.save` wrote, in this release or an earlier one."""
    with job.running():
        return stored.load(file, FORMAT, FORMAT_VERSION, "file of saved rules", _rules)


def _saved_extra(name: str, values: Array) -> Saved:
    """JSON has no number for infinity or NaN, so those go as words."""
    is_real, own = values.dtype.kind == "f", values.tolist()
    own = [v if math.isfinite(v) else json.dumps(v) for v in own] if is_real else own
    return {"name": name, "is_real": is_real, "values": own}


def _rules(saved: Saved) -> Rules:
    attributes, n_rows = tuple(map(stored.attribute_of, saved["columns"])), saved["n_rows"]
    require(are_texts(saved["items"]), "the items are no names")
    items = Items.of_attributes(attributes) if attributes else Items(tuple(saved["items"]))
    items = replace(items, reading=stored.reading_of(saved["reading"]))
    require(isinstance(saved["rules"], list), "the rules are no list")
    premises, consequences, *listed = (
        zip(*saved["rules"], strict=True) if saved["rules"] else [()] * 5
    )
    r, p, q = (_whole(own, n_rows + 1) for own in listed)
    require(
        type(n_rows) is int and 0 < n_rows < 2**53 and bool((r <= np.minimum(p, q)).all()),
        "a count is wrong",
    )

    def side(sets: tuple[list[int], ...], counts: Array) -> Itemsets:
        lengths = np.array(list(map(len, sets)), int)
        require(bool(lengths.all()), "a side is empty")
        members = np.full((len(sets), lengths.max(initial=0)), -1)
        flat = _whole([item for own in sets for item in own], len(items))
        members[np.arange(members.shape[1]) < lengths[:, None]] = flat
        return Itemsets(*FlatCatalog.of(items, n_rows, members, counts))

    rules = (Shortlist if saved["is_shortlist"] else Rules)(
        side(premises, p), side(consequences, q), r
    )
    rules.settings, rules.measures = dict(saved["settings"].items()), tuple(saved["measures"])
    require(are_texts([*rules.settings.values()]), "a setting is no text")
    require(USUAL.keys() <= set(rules.measures) <= MEASURES.keys(), "a measure is unknown")
    require(type(saved["n_tests"]) is int, "n_tests is no number")
    rules.family = Family(saved["n_tests"])
    extras = {
        e["name"]: np.array(e["values"], float) if e["is_real"] else e["values"]
        for e in saved["extras"]
    }
    return rules.with_columns(**extras)


def _whole(values: object, limit: int) -> Array:
    numbers = np.array(values)
    is_whole = numbers.ndim == 1 and (not len(numbers) or numbers.dtype.kind == "i")
    require(is_whole and bool(((numbers >= 0) & (numbers < limit)).all()), "a number is wrong")
    return numbers.astype(np.int64)

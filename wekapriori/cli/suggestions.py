"""The command `recommend`: suggestions for baskets or for items, or their hit rate."""

import json
from typing import TYPE_CHECKING, Any

import numpy as np

import wekapriori as wa
from wekapriori.base.arrays import Array, Coded, factorize, ranges
from wekapriori.base.data import Baskets, Column, Data, Nominal, Numeric
from wekapriori.base.errors import InputError
from wekapriori.base.items import Items
from wekapriori.options import ReadOptions, RecommendOptions
from wekapriori.recommender import baskets_to_fit
from wekapriori.results.itemsets import read_for
from wekapriori.results.recommend import HitRate
from wekapriori.write.records import Field, records, with_input_columns

if TYPE_CHECKING:
    from wekapriori.cli.handlers import Call, Pieces


def recommend(call: "Call", options: RecommendOptions) -> "Pieces":
    data: Data
    if options.rules:
        rules = wa.load_rules(options.rules)
        if options.hit_rate:
            rate = rules.hit_rate(call.source, options.top, **options.given(ReadOptions))
            return _said(rate, call)
        data = read_for(rules._sides, call.source, options, every_row=True)
    else:
        data = baskets_to_fit(call.source, options)
        if options.hit_rate:
            call.result = wa.fit_recommender(data) if options.save else None
            return _on_the_last_fifth(data, options.top, call)
        rules = call.result = wa.fit_recommender(data)
    if options.per_item:
        data = _each_item_alone(data, rules._items)
    row, fields = _fields(rules, data, options.top)
    if options.per_item:
        fields = {name.replace("item", "also_bought"): field for name, field in fields.items()}
    ids = data.ids or [Column(Numeric("basket"), np.arange(1.0, len(data) + 1))]
    return records(len(row), with_input_columns(ids, len(data), row, fields), call.format)


def _on_the_last_fifth(baskets: Baskets, n: int, call: "Call") -> list[str]:
    earlier, later = map(baskets.take, np.split(np.arange(len(baskets)), [len(baskets) * 4 // 5]))
    if any(part.sizes().max(initial=0) < 2 for part in (earlier, later)):
        raise InputError(
            "`hit_rate` needs baskets of two or more items in the first four fifths and in the last"
        )
    how = f"Fitted on the first {len(earlier):,} baskets, and tested on the last {len(later):,}."
    return _said(wa.fit_recommender(earlier).hit_rate(later, n), call, f"{how}\n")


def _said(rate: HitRate, call: "Call", opening: str = "") -> list[str]:
    return [json.dumps(rate._asdict()) if call.format == "json" else f"{opening}{rate}", "\n"]


def _each_item_alone(data: Data, known: Items) -> Baskets:
    """A basket for each item that the data has, with the item as its id."""
    if not isinstance(data, Baskets):
        raise InputError("`per_item` needs baskets, but this is a table")
    items = np.flatnonzero(np.bincount(data.items))
    ids = [Column(Nominal("item", data.names), items)]
    if known.catalogue.labels:
        numbers = zip(Items.of(data).names, map(known.item, data.names))
        names = tuple(own if item is None else known.names[item] for own, item in numbers)
        ids = [Column(Nominal("item", names), items), Column(Nominal("item_id", data.names), items)]
    return Baskets(data.names, np.arange(len(items) + 1), items, ids=tuple(ids))


def _fields(rules: "wa.Rules", data: Data, n: int) -> tuple[Array, dict[str, Field]]:
    """A record for each suggestion, and an empty one for a basket with none; with their rows."""
    applicable, found = rules._suggest(rules._rows_to_advise(data), n)
    made, choice = applicable._distinct_recommendations(found)
    sizes, items = np.bincount(found.row, minlength=len(data)), rules._items
    row, place = ranges(np.zeros(len(data), int), np.maximum(sizes, 1))

    def field(values: Any, of_suggestion: Array) -> Coded:
        chosen = np.full(len(row), -1)
        chosen[sizes.take(row) > 0] = of_suggestion
        return Coded([*values, None], chosen)

    fields: dict[str, Field] = {
        "rank": field(range(1, int(sizes.max()) + 1), place[sizes.take(row) > 0]),
        "item": field(items.names, found.item),
    }
    if items.catalogue.labels:
        fields["item_id"] = field(items.column_names, found.item)
    if found.points is not None:
        points, of_suggestion = factorize(found.points.round(4))
        fields["points"] = field(points.tolist(), of_suggestion)
    return row, fields | {
        "confidence": field((each.confidence for each in made), choice),
        "lift": field((each.rule and each.rule.lift for each in made), choice),
        "rule": field((str(each.rule or "best seller") for each in made), choice),
    }

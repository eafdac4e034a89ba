"""Itemsets and rules for reading: aligned columns, a notebook's table, and sentences."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from wekapriori.base.arrays import Array, distinct_rows, factorize
from wekapriori.base.names import printable
from wekapriori.write.listing import Listing, Piece, formatted, lines

_ONLY_IN_EXPORTS = ("premise_count", "consequence_count", "holdout_premise_count")
_IN_ENDINGS = (
    "consequence_count",
    "n_known",
    "expected_by_size",
    "old_confidence",
    "estimated_confidence",
    "holdout_count",
    "holdout_premise_count",
    "holdout_lift",
    "holdout_p_value",
    "value",
    "excess_value",
)
AMOUNTS = ("value", "excess_value")


def shown_numbers(listing: Listing) -> Sequence[str]:
    return listing.headline or [name for name in listing.numbers if name not in _ONLY_IN_EXPORTS]


def as_text(listing: Listing) -> Iterator[str]:
    """Numbers come first, so that the columns line up however long the items are."""
    names = shown_numbers(listing)
    largest = max(store.n_rows for store, _ in listing.itemsets.values())

    def width_of(name: str) -> int:
        if name in AMOUNTS and listing.numbers[name](slice(0)).dtype.kind == "f":
            return len(f"{-abs(listing.numbers[name](slice(None))).max(initial=0):.2f}")
        if listing.numbers[name](slice(0, 0)).dtype == object:
            return max(map(len, map(readable, listing.numbers[name](slice(None)))), default=0)
        return len(str(largest)) if name == "count" else 7

    widths = [max(len(name), width_of(name)) for name in names]
    yield "".join(f"{printable(name):>{width}}  " for name, width in zip(names, widths))
    yield " ==> ".join(listing.itemsets) + "\n"

    def pieces(at: slice) -> list[Piece]:
        row: list[Piece] = [
            formatted(listing.numbers[name](at), partial(_aligned, name, width))
            for name, width in zip(names, widths)
        ]
        for store, ids in listing.itemsets.values():
            row += [store.build(ids[at], store.items.printed_names, ", ".join), " ==> "]
        return [*row[:-1], "\n"]

    yield from lines(listing.size, pieces)


def aligned(rows: Sequence[Sequence[str]], sides: str) -> str:
    """A small table of text. `sides` has < or > for each column."""
    rows = [list(map(printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows)]
    padded = ("  ".join(f"{c:{s}{w}}" for c, s, w in zip(row, sides, widths)) for row in rows)
    return "\n".join(line.rstrip() for line in padded)


def _aligned(name: str, width: int, number: float) -> str:
    is_amount = name in AMOUNTS and isinstance(number, float)
    return f"{format(number, '.2f') if is_amount else readable(number):>{width}}  "


def readable(number: float | str) -> str:
    """
    >>> [readable(number) for number in (12, 0.5, 0.00123, 3e-9, 250.0, math.inf, math.nan)]
    ['12', '0.500', '0.0012', '3e-09', '250.000', 'inf', '-']
    """
    if isinstance(number, int | str):
        return printable(str(number))
    if math.isnan(number):
        return "-"
    return f"{number:.2g}" if 0 < abs(number) < 0.01 else f"{number:.3f}"


def notebook_table(listing: Listing, caption: str) -> str:
    from html import escape

    sets = listing.itemsets.items()
    columns = {name: store.listed(ids, ", ".join) for name, (store, ids) in sets}
    for name in shown_numbers(listing):
        columns[name] = list(map(readable, listing.numbers[name](slice(None)).tolist()))

    def row(tag: str, cells: Iterable[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(row("td", cells) for cells in zip(*columns.values()))
    return f"<table><caption>{caption}</caption>{row('th', columns)}{body}</table>"


def sentences(listing: Listing, at: slice = slice(None)) -> Iterator[str]:
    """Each rule in words."""
    (store, premises), (outcomes, consequences) = listing.itemsets.values()
    sides = zip(store.listed(premises[at], list), outcomes.listed(consequences[at], list))
    counts = zip(*(listing.numbers[name](at).tolist() for name in ("count", "premise_count")))
    texts, choice = endings(listing, at)
    for (premise, consequence), (count, cases), ending in zip(sides, counts, choice.tolist()):
        yield printable(
            f"Of the {cases:,} {noun_of(listing)} with {_all_of(premise)}, {count:,} "
            f"({percent(count / max(cases, 1))}) {'has' if count == 1 else 'have'} "
            f"{_all_of(consequence)}, {texts[ending]}"
        )


def noun_of(listing: Listing) -> str:
    return "baskets" if listing.itemsets["premise"][0].items.are_baskets else "rows"


def endings(listing: Listing, at: slice) -> tuple[list[str], Array]:
    """What the sentences say after their counts: the distinct texts, and each rule's choice."""
    names = [name for name in _IN_ENDINGS if name in listing.numbers]
    names += ["confidence"] * ("holdout_count" in names)
    columns = [factorize(listing.numbers[name](at)) for name in names]
    rows, choice = distinct_rows(np.column_stack([codes for _, codes in columns]))
    figures = zip(*(values.take(codes).tolist() for (values, _), codes in zip(columns, rows.T)))
    return [_ending(dict(zip(names, each)), listing) for each in figures], choice


def _ending(rule: dict[str, Any], listing: Listing) -> str:
    noun, n_rows = noun_of(listing), listing.itemsets["consequence"][0].n_rows
    n_counted = rule.get("n_known", n_rows) if listing.on_known_rows else n_rows
    base_rate = rule["consequence_count"] / max(n_counted, 1)
    text = f"against {percent(base_rate)} of all"
    if n_counted < n_rows:
        text += f" {n_counted:,} rows with no blank in these columns"
    if "expected_by_size" in rule:
        text += f" and {percent(rule['expected_by_size'])} of {noun} as large"
    if "value" in rule and (schema := listing.itemsets["premise"][0].items.schema).value:
        whose = f"{'these items in ' * (schema.layout == 'log')}the {noun} with both sides"
        text += f". The sum of {schema.value} for {whose} is {rule['value']:,.2f}"
        if "excess_value" in rule:
            text += f", which is {rule['excess_value']:,.2f} more than chance would give"
    if not math.isnan(rule.get("old_confidence", math.nan)):
        text += f". In the rules' own data it was {percent(rule['old_confidence'])}"
    if "estimated_confidence" in rule:
        text += f". Expect about {percent(rule['estimated_confidence'])} on new {noun}"
    if "holdout_count" in rule:
        text += f". {_held_out(rule, base_rate)}"
    return f"{text}."


def _held_out(rule: dict[str, Any], base_rate: float) -> str:
    """The figure on the rows that were kept aside, and what to make of it."""
    count, cases = rule["holdout_count"], rule["holdout_premise_count"]
    if not cases:
        return "No held-out row has the premise, so it is untested"
    gain = count / cases * (1 - 1 / rule["holdout_lift"]) if count else -1
    keeps_its_gain = gain >= 0.6 * (rule["confidence"] - base_rate)
    if rule.get("holdout_p_value", 0) <= 0.05:
        verdict = "confirmed" if keeps_its_gain else "confirmed, but weaker"
    else:
        verdict = "alike, but too few to confirm it" if keeps_its_gain else "not confirmed"
    return f"Held out, {percent(count / cases)} ({count:,} of {cases:,}): {verdict}"


def percent(share: float) -> str:
    """
    >>> [percent(share) for share in (0.614, 0.0234, 0.0004, 0.996, 1)]
    ['61%', '2.3%', '0.04%', '99.6%', '100%']
    """
    if 0 < share < 0.1:
        return f"{float(f'{100 * share:.2g}'):f}".rstrip("0").rstrip(".") + "%"
    return f"{min(share, 0.999):.1%}" if 0.995 <= share < 1 else f"{share:.0%}"


def _all_of(items: Sequence[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else items[0]

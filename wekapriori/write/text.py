"""Itemsets and rules for reading: aligned columns, a notebook's table, and sentences."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from wekapriori.base.names import printable
from wekapriori.write.listing import Listing, Piece, formatted, lines

_ONLY_IN_EXPORTS = ("premise_count", "consequence_count", "holdout_premise_count")


def shown_numbers(listing: Listing) -> Sequence[str]:
    return listing.headline or [name for name in listing.numbers if name not in _ONLY_IN_EXPORTS]


def as_text(listing: Listing) -> Iterator[str]:
    """Numbers come first, so that the columns line up however long the items are."""
    names = shown_numbers(listing)
    largest = max(store.n_rows for store, _ in listing.itemsets.values())

    def width_of(name: str) -> int:
        if listing.numbers[name](slice(0, 0)).dtype == object:
            return max(map(len, map(readable, listing.numbers[name](slice(None)))), default=0)
        return len(str(largest)) if name == "count" else 7

    widths = [max(len(name), width_of(name)) for name in names]
    yield "".join(f"{printable(name):>{width}}  " for name, width in zip(names, widths))
    yield " ==> ".join(listing.itemsets) + "\n"

    def pieces(at: slice) -> list[Piece]:
        row: list[Piece] = [
            formatted(listing.numbers[name](at), partial(_aligned, width))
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


def _aligned(width: int, number: float) -> str:
    return f"{readable(number):>{width}}  "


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

    columns = {
        name: store.listed(ids, ", ".join) for name, (store, ids) in listing.itemsets.items()
    }
    for name in shown_numbers(listing):
        columns[name] = list(map(readable, listing.numbers[name](slice(None)).tolist()))

    def row(tag: str, cells: Iterable[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(row("td", cells) for cells in zip(*columns.values()))
    return f"<table><caption>{caption}</caption>{row('th', columns)}{body}</table>"


def sentences(listing: Listing) -> Iterator[str]:
    """Each rule in words."""
    (store, premises), (outcomes, consequences) = listing.itemsets.values()
    noun = "baskets" if store.items.are_baskets else "rows"
    columns = {name: column(slice(None)).tolist() for name, column in listing.numbers.items()}
    sides = zip(store.listed(premises, list), outcomes.listed(consequences, list))
    for (premise, consequence), numbers in zip(sides, zip(*columns.values())):
        rule = dict(zip(columns, numbers))
        count, cases = rule["count"], rule["premise_count"]
        base_rate = rule["consequence_count"] / outcomes.n_rows
        text = (
            f"Of the {cases:,} {noun} with {_all_of(premise)}, {count:,} "
            f"({percent(count / max(cases, 1))}) {'has' if count == 1 else 'have'} "
            f"{_all_of(consequence)}, against {percent(base_rate)} of all"
        )
        if "expected_by_size" in rule:
            text += f" and {percent(rule['expected_by_size'])} of {noun} as large"
        if "holdout_count" in rule:
            text += f"; held out, {rule['holdout_count']:,} of {rule['holdout_premise_count']:,}"
        if "estimated_confidence" in rule:
            text += f". Expect about {percent(rule['estimated_confidence'])} on new {noun}"
        yield printable(f"{text}.")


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

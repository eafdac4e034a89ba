"""Rules in words."""

from collections.abc import Iterator, Sequence

from wekapriori.base.names import printable
from wekapriori.write.sheet import Sheet


def sentences(sheet: Sheet, at: slice = slice(None)) -> Iterator[str]:
    (catalog, premises), (consequents, consequences) = sheet.sets.values()
    noun, n_rows = "baskets" if catalog.items.are_baskets else "rows", consequents.n_rows
    numbers = {name: column(at).tolist() for name, column in sheet.numbers.items() if name in _USED}
    sides = zip(catalog.listed(premises[at], list), consequents.listed(consequences[at], list))
    for place, (premise, consequence) in enumerate(sides):
        own = {name: values[place] for name, values in numbers.items()}
        count, cases = own["count"], own["premise_count"]
        text = (
            f"Of the {cases:,} {noun} with {_all_of(premise)}, {count:,} "
            f"({percent(count / max(cases, 1))}) {'has' if count == 1 else 'have'} "
            f"{_all_of(consequence)}, against {percent(own['consequence_count'] / n_rows)} of all"
        )
        if "expected_by_size" in own:
            text += f" and {percent(own['expected_by_size'])} of {noun} as large"
        if "holdout_count" in own:
            text += f"; held out, {own['holdout_count']:,} of {own['holdout_premise_count']:,}"
        if "estimated_confidence" in own:
            text += f". Expect about {percent(own['estimated_confidence'])} on new {noun}"
        yield printable(f"{text}.")


_USED = [
    "count",
    "premise_count",
    "consequence_count",
    "expected_by_size",
    "holdout_count",
    "holdout_premise_count",
    "estimated_confidence",
]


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

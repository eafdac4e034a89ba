"""The rules that are tried for each frequent itemset, and what the explanations share."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations

from wekapriori.base.errors import InputError
from wekapriori.base.names import printable
from wekapriori.write.text import aligned, readable

MAX_RULES = 20_000

Frequent = Mapping[tuple[str, ...], int]  # each itemset's count


def too_much(what: str, most: int) -> InputError:
    return InputError(
        f"explain is for small inputs, and this has over {most:,} {what}; try a higher "
        f"`min_support` or `min_count`, a lower `max_length`, or `ignore` for some columns"
    )


def braced(items: Iterable[str]) -> str:
    return printable("{" + ", ".join(items) + "}")


def verdict(count: int, min_count: int) -> str:
    return "frequent" if count >= min_count else "too few"


def rules_tried(frequent: Frequent, min_confidence: float) -> list[str]:
    """The section on rules, if there are any to try."""
    if sum(2 ** len(items) - 2 for items in frequent) > MAX_RULES:
        raise too_much("rules to try", MAX_RULES)
    tried = [row for items in frequent for row in _splits(items, frequent, min_confidence)]
    n_kept = sum(row[-1] == "kept" for row in tried)
    heading = f"Rules at confidence {min_confidence:g}: {len(tried):,} tried, {n_kept:,} kept"
    table = aligned([["itemset", "rule", "confidence", ""], *tried], "<<><")
    return [f"{heading}\n{table}"] * bool(tried)


def _splits(items: tuple[str, ...], frequent: Frequent, least: float) -> Iterator[list[str]]:
    """Every split, with shorter consequences first."""
    name, count = braced(items), frequent[items]
    for size in range(1, len(items)):
        for consequence in combinations(items[::-1], size):
            premise = tuple(item for item in items if item not in consequence)
            confidence = count / (whole := frequent[premise])
            rule = f"{', '.join(premise)} ==> {', '.join(consequence[::-1])}"
            outcome = "kept" if confidence >= least else "dropped"
            yield [name, rule, f"{count}/{whole} = {readable(confidence)}", outcome]
            name = ""

"""Cuts that the user gives: `age=17,64`, or with names, `age=child,17,adult,64,senior`."""

import math
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple, get_args

from wekapriori.base.conditions import DAY, Form, value_of
from wekapriori.base.errors import InputError, shown
from wekapriori.base.names import as_list, name_of
from wekapriori.options import Cuts


class GivenCuts(NamedTuple):
    column: str
    texts: list[str]
    labels: tuple[str, ...]  # none, or one more than the cuts

    def values(self, form: Form) -> list[float]:
        """A cut belongs to the bin below it, and so does the whole of a day."""
        cuts = []
        for text in self.texts:
            if (cut := value_of(text, form)) is None or not math.isfinite(cut):
                raise _fault(self.column, f"{shown(text)} is no {form}")
            cuts.append(cut + (DAY - 1) * (form == "date" and len(text) == len("2024-03-01")))
        if any(low >= high for low, high in pairwise(cuts)):
            raise _fault(self.column, "the cuts must rise")
        return cuts

    def as_condition(self, text: str) -> str | None:
        """The condition that a named bin, such as age=adult, stands for."""
        if (label := text.removeprefix(f"{self.column}=")) == text or label not in self.labels:
            return None
        low, high = ("", *self.texts, "")[self.labels.index(label) :][:2]
        return f"{low and f'{low}<'}{self.column}<={high}" if high else f"{self.column}>{low}"


def parse_cuts(cuts: Cuts) -> dict[str, GivenCuts]:
    """
    >>> parse_cuts("age=child,17,adult")["age"], parse_cuts({"age": [17, 64]})["age"].texts
    (GivenCuts(column='age', texts=['17'], labels=('child', 'adult')), ['17', '64'])
    """
    if isinstance(cuts, Mapping):
        listed = {str(name_of(k)): [str(name_of(v)) for v in as_list(cuts[k])] for k in cuts}
    else:
        parts = (str(text).partition("=") for text in as_list(cuts))
        listed = {name.strip(): [*map(str.strip, rest.split(","))] for name, _, rest in parts}
    return {column: _given(column, words) for column, words in listed.items()}


def _given(column: str, words: list[str]) -> GivenCuts:
    is_value = [any(value_of(word, form) is not None for form in get_args(Form)) for word in words]
    if words and all(is_value):
        return GivenCuts(column, words, ())
    labels = tuple(words[::2])
    if len(words) < 3 or len(words) % 2 == 0 or len(set(labels)) < len(labels) or not all(labels):
        raise _fault(column, "give cuts alone, or each between two different names")
    return GivenCuts(column, words[1::2], labels)


def _fault(column: str, problem: str) -> InputError:
    return InputError(
        f"`cuts` for {shown(column)}: {problem}, as in age=17,64 or age=child,17,adult,64,senior"
    )

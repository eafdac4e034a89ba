"""Mine rules under constraints on their items, by leaving out rows and items beforehand."""

import math

import numpy as np

from wekapriori.base.arrays import Array
from wekapriori.base.errors import InputError, shown
from wekapriori.base.names import Names, as_list
from wekapriori.mine.count.rows import LocalRows, Rows
from wekapriori.mine.levels import mine
from wekapriori.rules.family import Family, large_by_length, n_rules
from wekapriori.rules.make import RuleBlock, RuleSource, class_rules, split_rules

_NONE = np.zeros(0, int)


class RuleSearch:
    """Can be asked at one support after another; the rows keep their bitmaps in between."""

    def __init__(
        self,
        rows: Rows,
        labels: Array | None = None,
        required: Array = _NONE,
        excluded: Array = _NONE,
        zero_as_missing: bool = False,
    ) -> None:
        """`labels` are the only consequences. `required` and `excluded` bind the premise."""
        self.rows = rows
        self.labels: list[int] | None = None if labels is None else labels.tolist()
        self.required = tuple(required.tolist())
        without = [required, rows.items.zeros() if zero_as_missing else _NONE]
        if labels is None:
            self._not_in_premise = excluded  # they are mined, for they may be consequences
            self._premise_rows = rows
            self.targets = [rows.given(self.required)] if self.required else []
        else:
            self._not_in_premise = _NONE
            self._premise_rows = rows.given(self.required)
            self.targets = [self._premise_rows.given([label]) for label in labels.tolist()]
            without += [labels, excluded] if len(labels) else [np.arange(len(rows.items))]
        self._without = np.concatenate(without)

    @classmethod
    def by_name(
        cls, rows: Rows, target: Names, require: Names, exclude: Names, zero_as_missing: bool
    ) -> "RuleSearch":
        items = rows.items
        labels, required, excluded = map(items.find_all, (target, require, exclude))
        if len(set(items.column[required])) < len(required):
            raise InputError("`require` takes one item of a column, since a row has only one")
        for item in sorted({*required} & {*excluded, *labels}):
            raise InputError(
                f"{shown(items.names[item])} is required, but also excluded or a target"
            )
        for item in sorted({*required} & {*items.zeros()}) if zero_as_missing else ():
            raise InputError(
                f"{shown(items.names[item])} is required, but under `zero_as_missing` it is no item"
            )
        return cls(rows, labels if as_list(target) else None, required, excluded, zero_as_missing)

    def at_any_confidence(self, source: RuleSource, min_count: int) -> RuleBlock:
        """Every large pair of one of a source's premises and a label."""
        lattice = source.premises.lattice
        return class_rules(lattice, self.rows, self.labels or [], min_count, 0).collect()

    def leave_out(self, items: Array) -> None:
        """Search without these items from now on."""
        self._without = np.concatenate([self._without, items])

    def family(
        self,
        source: RuleSource,
        min_count: int,
        max_length: int | None = None,
        max_consequence: int | None = None,
        is_whole: bool = True,
    ) -> Family:
        """The rules that a source with these limits could have given on like rows. Unless it
        `is_whole`, the source was mined at a higher count."""
        room = max_length - len(self.required) if max_length else math.inf
        longest, first = max_length and int(room), int(bool(self.required))
        mined, without = [level.size for level in source.premises.lattice.levels], self._without

        def size(premises: list[int], consequences: list[int]) -> int:
            allowed = consequences[1:][:max_consequence]
            return n_rules([first, *premises[1:]], [0, *allowed], room)

        if self.labels is None and not self.required and is_whole:
            return Family(size(mined, mined))

        # The lattice holds only what goes with the targets or the required items.
        rows = self._premise_rows
        rows = rows.unindexed() if isinstance(rows, LocalRows) else rows
        if self.labels is None:
            most = max_consequence or longest

            def premises() -> list[int]:
                return (
                    mined
                    if is_whole
                    else large_by_length(rows.given(self.required), min_count, without, longest)
                )

            family = Family(
                lambda: size(premises(), large_by_length(rows, min_count, without, most))
            )
        else:
            labels = [0, int((self.rows.item_counts[self.labels] >= min_count).sum())]
            most = longest and max(longest - 1, 1)
            family = Family(lambda: size(large_by_length(rows, min_count, without, most), labels))
        return family if isinstance(rows, LocalRows) else Family(family.size)  # a cluster may go

    def source(
        self,
        min_count: int,
        min_confidence: float,
        max_length: int | None = None,
        max_consequence: int | None = None,
        max_candidates: int | None = None,
        only_free: bool = False,
    ) -> RuleSource:
        """`only_free` leaves out the premises that have the count of a shorter one."""
        if max_length is not None:
            if max_length <= len(self.required):
                raise InputError(f"`max_length={max_length}` leaves no room for a consequence")
            max_length -= len(self.required) + (self.labels is not None)
        lattice = mine(
            self._premise_rows,
            min_count,
            targets=self.targets,
            without=np.arange(len(self.rows.items)) if max_length == 0 else self._without,
            max_length=max_length,
            max_candidates=max_candidates,
            only_free=only_free and self.labels is not None,
        )
        if self.labels is not None:
            return class_rules(
                lattice, self.rows, self.labels, min_count, min_confidence, self.required
            )
        source = split_rules(lattice, min_confidence, max_consequence, self.required)
        if not (len(self._not_in_premise) or only_free):
            return source
        allowed = ~source.premises.has_any(self._not_in_premise)
        for start, level in zip(lattice.starts[2:], lattice.levels[2:] if only_free else ()):
            allowed[start : start + level.size] &= ~level.is_implied[-1]
        return source._replace(allowed_premises=allowed)

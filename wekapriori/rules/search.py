"""Mine rules under constraints on their items, by leaving out rows and items beforehand."""

import math

import numpy as np

from wekapriori.base.arrays import Array
from wekapriori.base.errors import InputError, shown
from wekapriori.base.names import Names, as_list
from wekapriori.mine.count.rows import LocalRows, Rows
from wekapriori.mine.levels import mine
from wekapriori.mine.relations import Relations
from wekapriori.rules.family import Family, frequent_by_length, n_rules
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
        catalogue = rows.items.catalogue
        self._relations = Relations(rows.items) if catalogue.groups or catalogue.relatives else None
        if self._relations:
            every = np.arange(len(rows.items))
            without.append(self._relations.are_relatives(required[:, None], every).nonzero()[1])
        self._without = np.concatenate(without)

    @classmethod
    def by_name(
        cls, rows: Rows, target: Names, require: Names, exclude: Names, zero_as_missing: bool
    ) -> "RuleSearch":
        items = rows.items
        labels, required, excluded = map(items.find_all, (target, require, exclude))
        if len(set(items.column[required])) < len(required):
            raise InputError("`require` takes one item of a column, since a row has only one")
        if barred := {*required} & {*excluded, *labels}:
            name = shown(items.names[min(barred)])
            raise InputError(f"{name} is required, but also excluded or a target")
        if zero_as_missing and (zeros := {*required} & {*items.zeros()}):
            name = shown(items.names[min(zeros)])
            raise InputError(f"{name} is required, but under `zero_as_missing` it is no item")
        return cls(rows, labels if as_list(target) else None, required, excluded, zero_as_missing)

    def at_any_confidence(self, source: RuleSource, min_count: int) -> RuleBlock:
        """Every frequent pair of one of a source's premises and a label."""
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
        is_complete: bool = True,
    ) -> Family:
        """The rules that a search with these limits could have returned.

        `is_complete` says that the source was mined at `min_count`, and not at a higher count.
        """
        room = max_length - len(self.required) if max_length else math.inf
        longest = max_length and int(room)
        mined = [level.size for level in source.premises.lattice.levels]
        rows, without, required = self._premise_rows, self._without, self.required
        rows = rows.unindexed()
        is_targeted = self.labels is not None
        n_labels = int((self.rows.item_counts[self.labels or []] >= min_count).sum())

        def size(premises: list[int], consequences: list[int]) -> int:
            """The empty itemset is a premise only beside required items."""
            allowed = consequences[1:][:max_consequence]
            return n_rules([int(bool(required)), *premises[1:]], [0, *allowed], room)

        def size_by_searching() -> int:
            if is_targeted:
                most = longest and max(longest - 1, 1)
                return size(frequent_by_length(rows, min_count, without, most), [0, n_labels])
            premises = mined
            if not is_complete:
                premises = frequent_by_length(rows.given(required), min_count, without, longest)
            consequences = frequent_by_length(rows, min_count, without, max_consequence or longest)
            return size(premises, consequences)

        if is_complete and not (is_targeted or required):
            return Family(size(mined, mined))
        # The lattice holds only what goes with the targets or the required items, so it takes a new
        # search. That can wait until the size is needed, unless the rows are on a cluster.
        return Family(size_by_searching if isinstance(rows, LocalRows) else size_by_searching())

    def source(
        self,
        min_count: int,
        min_confidence: float,
        max_length: int | None = None,
        max_consequence: int | None = None,
        max_candidates: int | None = None,
        only_free: bool = False,
    ) -> RuleSource:
        """`only_free` keeps just the free premises: those that have no subset of equal count."""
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
            with_links=True,
            only_free=only_free and self.labels is not None,
        )
        if self.labels is not None:
            source = class_rules(
                lattice, self.rows, self.labels, min_count, min_confidence, self.required
            )
        else:
            source = split_rules(lattice, min_confidence, max_consequence, self.required)
        if relations := self._relations:
            source = source.filtered(lambda block: relations.allow(*source.sides(block)))
        if self.labels is not None or not (len(self._not_in_premise) or only_free):
            return source
        allowed = ~source.premises.has_any(self._not_in_premise)
        for k in range(2, len(lattice.levels) if only_free else 0):
            allowed[lattice.starts[k] : lattice.starts[k + 1]] &= ~lattice.is_implied(k, -1)
        return source.filtered(lambda block: allowed.take(block.premise))

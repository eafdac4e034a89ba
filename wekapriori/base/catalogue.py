"""What a log says about its items, besides the baskets that hold them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

Pairs = Mapping[tuple[str, str], int]  # on how many lines an item stands beside some other text


class Catalogue(NamedTuple):
    labels: Pairs  # from the column `label`
    groups: Pairs  # from the column `across`
    relatives: Pairs  # items of other levels, such as a category's department

    @classmethod
    def joined(cls, parts: Iterable["Catalogue"]) -> "Catalogue":
        totals = [Counter[tuple[str, str]]() for _ in cls._fields]
        for part in parts:
            for total, pairs in zip(totals, part):
                total.update(pairs)
        return cls(*totals)

    def names_of(self, ids: Sequence[str]) -> tuple[str, ...]:
        """Each id's commonest label, with the id where the label alone would be ambiguous.

        >>> Catalogue({("1", "tea"): 9, ("2", "tea"): 1, ("3", "jam"): 1}, {}, {}).names_of("1234")
        ('tea (1)', 'tea (2)', 'jam', '4')
        """
        label_of = dict(sorted(self.labels, key=lambda pair: (self.labels[pair], pair)))
        labels = [label_of.get(id, id) for id in ids]
        uses = Counter([*ids, *labels])
        return tuple(
            label if label == id or uses[label] == 1 else f"{label} ({id})"
            for id, label in zip(ids, labels)
        )


NO_CATALOGUE = Catalogue({}, {}, {})

"""A slow and obviously right miner on -1 masked arrays, and random tables to give it."""

import random
from fractions import Fraction
from itertools import combinations, product

import numpy as np

from wekapriori.base.data import Column, Nominal, Table


def random_table(seed, most_rows=60, most_columns=6):
    """Columns often copy another, so that there are implied counts, ties and long itemsets."""
    rng = random.Random(seed)
    n_rows, columns = rng.randint(1, most_rows), []
    for position in range(rng.randint(2, most_columns)):
        n_labels, noise = rng.randint(1, 3), rng.choice([0, 0.1, 0.4, 1])
        model = rng.choice(columns).values if columns else None
        cells = [
            rng.choice([-1, 0, 0, *range(n_labels)])
            if model is None or rng.random() < noise
            else min(model[row], n_labels - 1)
            for row in range(n_rows)
        ]
        attribute = Nominal("abcdefghijkl"[position], tuple("xyz"[:n_labels]))
        columns.append(Column(attribute, np.array(cells, np.int8)))
    return Table(tuple(columns), n_rows)


def cells_of(data):
    """A table as lists of labels, numbers and None; baskets as sets of names."""
    if not isinstance(data, Table):
        return [
            {data.names[i] for i in basket} for basket in np.split(data.items, data.starts[1:-1])
        ]

    def decoded(column):
        labels, cells = column.attribute.labels, column.dense(len(data)).tolist()
        if labels is None:
            return [None if cell != cell else cell for cell in cells]
        return [None if cell < 0 else labels[cell] for cell in cells]

    return {column.attribute.name: decoded(column) for column in data.columns}


def masks(table, min_count):
    """Every large mask and its count."""
    rows = np.array([column.values for column in table.columns]).T
    slots = [range(-1, len(attribute.labels)) for attribute in table.attributes]
    counted = {
        mask: int(((rows == mask) | (np.array(mask) == -1)).all(axis=1).sum())
        for mask in product(*slots)
        if max(mask) >= 0
    }
    return {mask: count for mask, count in counted.items() if count >= min_count}


def itemsets(table, min_count):
    def names(mask):
        return tuple(f"{a.name}={a.labels[v]}" for a, v in zip(table.attributes, mask) if v >= 0)

    return {names(mask): count for mask, count in masks(table, min_count).items()}


def rules(table, min_count):
    """(premise, consequence) -> (count, premise's count, consequence's count)."""
    large, found = itemsets(table, min_count), {}
    for items, count in large.items():
        for size in range(1, len(items)):
            for premise in combinations(items, size):
                consequence = tuple(item for item in items if item not in premise)
                found[premise, consequence] = (count, large[premise], large[consequence])
    return found


def measures(r, p, q, n):
    return {
        "confidence": Fraction(r, p),
        "lift": Fraction(r * n, p * q),
        "leverage": Fraction(r * n - p * q, n * n),
        "conviction": Fraction(p * (n - q), n * (p - r)) if p > r else float("inf"),
    }


def as_dict(found):
    result = {
        (r.premise, r.consequence): (r.count, r.premise_count, r.consequence_count) for r in found
    }
    assert len(result) == len(found)
    return result


def known_counts(table, rule):
    """Of the rows with no blank in the rule's columns: those with each side, and all."""
    cells = cells_of(table)
    sides = [dict(item.split("=") for item in side) for side in (rule.premise, rule.consequence)]
    needed = [
        a.name for a in table.attributes if len(a.labels) > 1 and a.name in sides[0] | sides[1]
    ]
    known = [row for row in range(len(table)) if all(cells[name][row] for name in needed)]
    p, q = (
        sum(all(cells[k][row] == v for k, v in side.items()) for row in known) for side in sides
    )
    return p, q, len(known)

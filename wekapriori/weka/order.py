"""The order in which Weka makes rules, which settles ties in value and count."""

from wekapriori.base.arrays import Array, factorize
from wekapriori.rules.make import RuleBlock, RuleSource
from wekapriori.weka.settings import Descent


def generation_keys(descent: Descent, source: RuleSource, block: RuleBlock) -> list[Array]:
    premises = source.premises
    if descent.class_rules:  # by length, first item, class label, and the other items
        unique, position = factorize(block.premise)
        first_item = premises.members(unique)[:, :1].reshape(-1).take(position)
        ranks = premises.ranks(block.premise)
        return [premises.lengths(block.premise), first_item, block.consequence, ranks]
    if descent.metric == "confidence" and descent.significance is None:
        return [premises.ranks(block.itemset), premises.ranks(block.consequence)]
    return [premises.ranks(block.itemset), premises.ranks(block.premise, as_binary=True)]

"""What the library returns: collections of itemsets and of rules, backed by arrays."""

from wekapriori.results.itemsets import Itemset, Itemsets
from wekapriori.results.rules import Rule, Rules
from wekapriori.results.shortlist import Shortlist

__all__ = ["Itemset", "Itemsets", "Rule", "Rules", "Shortlist"]

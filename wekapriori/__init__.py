"""Weka's Apriori in Python, and association rules on the same engine.

    read -> discretize -> mine -> rules -> select -> write

`apriori`, `find_itemsets`, `find_rules`, `best_rules` and `train_classifier` all run this pipeline.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.2.0"

# Each name is imported when it is first used, so that a command loads only what it runs.
_HOMES = {
    "load": "read",
    "Table": "base.data",
    "Baskets": "base.data",
    "apriori": "api.apriori",
    "AprioriResult": "weka.descent",
    "find_itemsets": "api.itemsets",
    "find_rules": "api.rules",
    "Itemset": "results",
    "Itemsets": "results",
    "Rule": "results",
    "Rules": "results",
    "best_rules": "api.best",
    "Shortlist": "results",
    "train_classifier": "classify",
    "load_classifier": "classify",
    "Classifier": "classify",
    "InputError": "base.errors",
    "MemoryBudgetError": "base.errors",
    "MissingExtraError": "base.errors",
    "ReadingNotice": "base.errors",
    "cross_validate": "classify",
    "describe": "api.describe",
    "load_rules": "results.saving",
    "explain": "api.explain",
}

if TYPE_CHECKING:
    from wekapriori.api.apriori import apriori as apriori
    from wekapriori.api.best import best_rules as best_rules
    from wekapriori.api.describe import describe as describe
    from wekapriori.api.explain import explain as explain
    from wekapriori.api.itemsets import find_itemsets as find_itemsets
    from wekapriori.api.rules import find_rules as find_rules
    from wekapriori.base.data import Baskets as Baskets
    from wekapriori.base.data import Table as Table
    from wekapriori.base.errors import InputError as InputError
    from wekapriori.base.errors import MemoryBudgetError as MemoryBudgetError
    from wekapriori.base.errors import MissingExtraError as MissingExtraError
    from wekapriori.base.errors import ReadingNotice as ReadingNotice
    from wekapriori.classify import Classifier as Classifier
    from wekapriori.classify import cross_validate as cross_validate
    from wekapriori.classify import load_classifier as load_classifier
    from wekapriori.classify import train_classifier as train_classifier
    from wekapriori.read import load as load
    from wekapriori.results import Itemset as Itemset
    from wekapriori.results import Itemsets as Itemsets
    from wekapriori.results import Rule as Rule
    from wekapriori.results import Rules as Rules
    from wekapriori.results import Shortlist as Shortlist
    from wekapriori.results.saving import load_rules as load_rules
    from wekapriori.weka.descent import AprioriResult as AprioriResult
else:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'wekapriori' has no attribute {name!r}")
        return getattr(import_module(f"wekapriori.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return [*_HOMES, "__version__"]

"""Weka's Apriori in Python, and association rules on the same engine.

    read -> discretize -> mine -> rules -> select -> write

`apriori`, `find_itemsets`, `find_rules`, `best_rules` and `train_classifier` all run this pipeline.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.3.0"

# Each name is imported when it is first used, so that a command loads only what it runs.
_HOMES = {
    "load": "read",
    "Table": "base.data",
    "Baskets": "base.data",
    "describe": "api.describe",
    "apriori": "weka.descent",
    "AprioriResult": "weka.descent",
    "fpgrowth": "weka.fpgrowth",
    "find_itemsets": "api.itemsets",
    "find_rules": "api.rules",
    "load_rules": "api.saved",
    "Itemset": "results.itemsets",
    "Itemsets": "results.itemsets",
    "Rule": "results.rules",
    "Rules": "results.rules",
    "best_rules": "best",
    "Shortlist": "best.shortlist",
    "fit_recommender": "recommender",
    "explain": "classroom.explain",
    "train_classifier": "classify.training",
    "cross_validate": "classify.training",
    "load_classifier": "classify.storage",
    "Classifier": "classify.model",
    "InputError": "base.errors",
    "MemoryBudgetError": "base.errors",
    "MissingExtraError": "base.errors",
    "ReadingNotice": "base.errors",
}

if TYPE_CHECKING:
    from wekapriori.api.describe import describe as describe
    from wekapriori.api.itemsets import find_itemsets as find_itemsets
    from wekapriori.api.rules import find_rules as find_rules
    from wekapriori.api.saved import load_rules as load_rules
    from wekapriori.base.data import Baskets as Baskets
    from wekapriori.base.data import Table as Table
    from wekapriori.base.errors import InputError as InputError
    from wekapriori.base.errors import MemoryBudgetError as MemoryBudgetError
    from wekapriori.base.errors import MissingExtraError as MissingExtraError
    from wekapriori.base.errors import ReadingNotice as ReadingNotice
    from wekapriori.best import best_rules as best_rules
    from wekapriori.best.shortlist import Shortlist as Shortlist
    from wekapriori.classify.model import Classifier as Classifier
    from wekapriori.classify.storage import load_classifier as load_classifier
    from wekapriori.classify.training import cross_validate as cross_validate
    from wekapriori.classify.training import train_classifier as train_classifier
    from wekapriori.classroom.explain import explain as explain
    from wekapriori.read import load as load
    from wekapriori.recommender import fit_recommender as fit_recommender
    from wekapriori.results.itemsets import Itemset as Itemset
    from wekapriori.results.itemsets import Itemsets as Itemsets
    from wekapriori.results.measured import Rule as Rule
    from wekapriori.results.rules import Rules as Rules
    from wekapriori.weka.descent import AprioriResult as AprioriResult
    from wekapriori.weka.descent import apriori as apriori
    from wekapriori.weka.fpgrowth import fpgrowth as fpgrowth
else:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'wekapriori' has no attribute {name!r}")
        return getattr(import_module(f"wekapriori.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return [*_HOMES, "__version__"]

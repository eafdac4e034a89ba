"""Classifiers made of rules: a scorecard, or CBA's ordered list."""

from wekapriori.classify.model import Classifier, ClassRule
from wekapriori.classify.scoring import Score
from wekapriori.classify.storage import load_classifier
from wekapriori.classify.training import cross_validate, train_classifier

__all__ = [
    "ClassRule",
    "Classifier",
    "Score",
    "cross_validate",
    "load_classifier",
    "train_classifier",
]

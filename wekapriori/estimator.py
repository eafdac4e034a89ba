"""The rule classifiers as scikit-learn estimators."""

from typing import Any, Self

import numpy as np

from wekapriori.base.arrays import Array
from wekapriori.base.data import Column, Nominal, Table
from wekapriori.base.errors import import_extra
from wekapriori.classify.model import ClassRule, Verdicts, table_of
from wekapriori.classify.training import train_classifier
from wekapriori.options import ReadOptions
from wekapriori.read.request import Request

import_extra("sklearn", "sklearn")

from sklearn.base import BaseEstimator, ClassifierMixin  # noqa: E402
from sklearn.utils.multiclass import check_classification_targets  # noqa: E402
from sklearn.utils.validation import (  # noqa: E402
    assert_all_finite,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)


class _RuleClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    def fit(self, X: Any, y: Any) -> Self:
        name = getattr(y, "name", None)
        validate_data(self, X, y, skip_check_array=True)
        table = self._table(X, reset=True)
        y = column_or_1d(y, warn=True)
        assert_all_finite(y, input_name="y")
        check_consistent_length(range(len(table)), y)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)

        name = name if isinstance(name, str) and name else "class"
        while name in (attribute.name for attribute in table.attributes):
            name += "_"
        target = Column(Nominal(name, tuple(map(str, self.classes_))), codes)
        self._names = table.names
        labelled = Table((*table.columns, target), len(table))
        self.model_ = train_classifier(labelled, **self.get_params())
        self.rules_ = self.model_.rules
        return self

    def predict(self, X: Any) -> Array:
        verdicts = self._verdicts(X)
        return self.classes_.take(verdicts.predicted).take(verdicts.of_row)

    def predict_proba(self, X: Any) -> Array:
        verdicts = self._verdicts(X)
        predicted = np.arange(len(verdicts.predicted)), verdicts.predicted
        # The predicted class stays ahead even in a tie, so that predict is the argmax.
        just_below = verdicts.probabilities[predicted][:, None] * (1 - 1e-9)
        weights = np.minimum(verdicts.probabilities, just_below)
        weights[predicted] = verdicts.probabilities[predicted]
        return (weights / weights.sum(axis=1, keepdims=True)).take(verdicts.of_row, axis=0)

    def explain(self, X: Any) -> list[ClassRule]:
        """The strongest rule behind each prediction."""
        check_is_fitted(self)
        return self.model_.explain(self._like_training(X))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags

    def _verdicts(self, X: Any) -> Verdicts:
        check_is_fitted(self)
        return self.model_._verdicts(self._like_training(X))

    def _like_training(self, X: Any) -> Table:
        """scikit-learn matches columns by position, and checks the names if there are any."""
        table = self._table(X, reset=False)
        columns = tuple(
            column._replace(attribute=column.attribute._replace(name=name))
            for column, name in zip(table.columns, self._names)
        )
        return Table(columns, len(table))

    def _table(self, X: Any, reset: bool) -> Table:
        if hasattr(X, "columns"):
            validate_data(self, X, reset=reset, skip_check_array=True)
            return table_of(X, Request(ReadOptions(as_is=True)))
        X = np.array(X, object) if isinstance(X, list) and np.array(X).dtype.kind == "U" else X
        X = validate_data(self, X, reset=reset, dtype=None, ensure_all_finite=False)
        names = [f"x{position}" for position in range(X.shape[1])]
        return table_of(X, Request(ReadOptions(as_is=True, item_names=names)))


class ScorecardClassifier(_RuleClassifier):
    """Rules that add points to the classes. Frames may mix numbers, labels and missing values.

    Parameters
    ----------
    max_rules : int or None, default=None
        None is 20, and more for many classes.
    max_length : int or None, default=None
        The most items in a rule, the class included. None is 4.
    balanced : bool, default=False
        Weigh the classes equally, however rare.
    max_memory : int, str or None, default=None
    threads : int or None, default=None

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    model_ : wekapriori.Classifier
        The card, to print or save.
    rules_ : tuple of ClassRule
    """

    def __init__(
        self,
        *,
        max_rules: int | None = None,
        max_length: int | None = None,
        balanced: bool = False,
        max_memory: int | str | None = None,
        threads: int | None = None,
    ) -> None:
        self.max_rules = max_rules
        self.max_length = max_length
        self.balanced = balanced
        self.max_memory = max_memory
        self.threads = threads


class CBAClassifier(_RuleClassifier):
    """Classification by association rules. Frames may mix numbers, labels and missing values.

    Parameters
    ----------
    pruning : {"aic", "none"}, default="aic"
        The guard against overfitting; "none" is plain CBA.
    min_support : float, default=0.01
        The least fraction of the rows that match a rule and have its class.
    min_confidence : float, default=0.5
    max_length : int or None, default=None
        The most items in a rule, the class included. None is 4, or less for very wide tables.
    max_memory : int, str or None, default=None
    threads : int or None, default=None

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    model_ : wekapriori.Classifier
        The rule list, to print or save.
    rules_ : tuple of ClassRule
        The rules in order, without the default.
    """

    def __init__(
        self,
        *,
        pruning: str = "aic",
        min_support: float = 0.01,
        min_confidence: float = 0.5,
        max_length: int | None = None,
        max_memory: int | str | None = None,
        threads: int | None = None,
    ) -> None:
        self.pruning = pruning
        self.min_support = min_support
        self.min_confidence = min_confidence
        self.max_length = max_length
        self.max_memory = max_memory
        self.threads = threads

"""The choices and defaults that the library and the command line share."""

from collections.abc import Mapping, Sequence
from typing import Literal

Layout = Literal["table", "baskets", "pairs", "onehot"]
DecimalMark = Literal[".", ","]
BinMethod = Literal["width", "frequency", "mdl"]
Kind = Literal["all", "closed", "maximal"]
Correction = Literal["holm", "bonferroni", "bh", "none"]
WekaMetric = Literal["confidence", "lift", "leverage", "conviction"]
FurtherMeasure = Literal[
    "odds_ratio", "relative_risk", "kulczynski", "imbalance", "jaccard", "zhang", "certainty"
]
SortKey = Literal["count", "support", WekaMetric, FurtherMeasure]
Cuts = str | Sequence[str] | Mapping[str, Sequence[object]] | None
WekaRelease = Literal["3.6", "3.8"]
Plot = Literal["graph", "scatter", "matrix"]
Method = Literal["scorecard", "cba"]
Pruning = Literal["aic", "none"]

DEFAULT_BINS = 10

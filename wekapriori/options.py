"""Every option, with its type, help and default. `base/keywords.py` makes keywords of them, and
`cli/parser.py` flags. A field that is written as `field(...)` can also be given by position.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import field
from typing import Annotated, Any, Literal, get_args

from wekapriori.base.errors import InputError, check_fraction, check_whole
from wekapriori.base.keywords import Option, Options
from wekapriori.base.names import Names, as_list
from wekapriori.base.progress import Progress

Layout = Literal["table", "baskets", "pairs", "onehot"]
BinMethod = Literal["width", "frequency", "mdl"]
Kind = Literal["all", "closed", "maximal"]
Correction = Literal["holm", "bonferroni", "bh", "none"]
WekaMetric = Literal["confidence", "lift", "leverage", "conviction"]
FurtherMeasure = Literal[
    "odds_ratio",
    "relative_risk",
    "kulczynski",
    "imbalance",
    "jaccard",
    "zhang",
    "certainty",
    "cosine",
    "all_confidence",
    "chi_square",
]
SortKey = Literal["count", "support", WekaMetric, FurtherMeasure]
Tallied = Literal["n_known", "customers", "value"]
Cuts = str | Sequence[str] | Mapping[str, Sequence[object]] | None
Plot = Literal["graph", "scatter", "matrix"]

# The names of the fields in Weka's Explorer
APRIORI_FIELDS = {
    "class_rules": "car",
    "class_column": "classIndex",
    "delta": "delta",
    "lower_bound": "lowerBoundMinSupport",
    "metric": "metricType",
    "min_metric": "minMetric",
    "num_rules": "numRules",
    "list_itemsets": "outputItemSets",
    "remove_missing_columns": "removeAllMissingCols",
    "significance": "significanceLevel",
    "zero_as_missing": "treatZeroAsMissing",
    "upper_bound": "upperBoundMinSupport",
    "verbose": "verbose",
}
FPGROWTH_FIELDS = {
    "delta": "delta",
    "all_rules": "findAllRulesForSupportLevel",
    "lower_bound": "lowerBoundMinSupport",
    "max_items": "maxNumberOfItems",
    "metric": "metricType",
    "min_metric": "minMetric",
    "num_rules": "numRulesToFind",
    "positive_index": "positiveIndex",
    "rules_with": "rulesMustContain",
    "transactions_with": "transactionsMustContain",
    "upper_bound": "upperBoundMinSupport",
    "use_or": "useORForMustContainList",
}

MAX_BINS = 10_000
MAX_CYCLES = 10_000_000
_ANY = -math.inf


def _fraction(help: str, metavar: str = "S", flag: str = "") -> Option:
    return Option(help, metavar, flag, is_fraction=True)


def _names(help: str, metavar: str = "COL,COL") -> Option:
    return Option(help, metavar, repeated="commas")


def _repeatable(help: str, metavar: str = "X") -> Option:
    return Option(f"{help}; repeatable", metavar, repeated="list")


# Options that several groups have
MinSupport = Annotated[float | None, Option("the least fraction of the rows", "S")]
MinCount = Annotated[int | None, Option("the least number of rows, instead of a support", "K")]
ItemsetLength = Annotated[int | None, Option("the most items in an itemset", "L")]
Seed = Annotated[int, Option("the seed of the random draw", "K", least=0)]
Bins = Annotated[int | None, Option("the number of bins, except with mdl", "K")]
_CLASS_HELP = "the class: a name, a number from 1, first or last"
ClassColumn = Annotated[int | str | None, Option(_CLASS_HELP, "COLUMN", "-c")]
Metric = Annotated[
    WekaMetric | Literal[0, 1, 2, 3],
    Option("what ranks the rules: 0 confidence, 1 lift, 2 leverage or 3 conviction", "T", "-T"),
]


class ReadOptions(Options, section="input"):
    layout: Annotated[Layout | None, Option("the data's shape; by default it is guessed")] = None
    basket: Annotated[Names, _names("in a log, the columns that name a basket")] = None
    item: Annotated[Names, _names("the column that holds the items; several are levels")] = None
    join: Annotated[Any, _repeatable("a second table in which each row is looked up", "FILE")] = (
        None
    )
    on: Annotated[
        Names, _names("the column to look up; COL=COL if the two names differ", "COL")
    ] = None
    label: Annotated[str | None, Option("the column that names items mined by id", "COL")] = None
    customer: Annotated[
        str | None, Option("whose row it is; in a log it is found by its name", "COL|none")
    ] = None
    count_column: Annotated[
        str | None, Option("the column that says how many cases each row stands for", "COL|none")
    ] = None
    header: Annotated[bool | None, Option("whether the first row names the columns")] = None
    sheet: Annotated[str | None, Option("the sheet of a workbook", "NAME")] = None
    ignore: Annotated[Names, _names("columns or items to leave out; also ranges, as 1-6")] = None
    nominal: Annotated[Names, _names("columns to take as labels, just as they are written")] = None
    split: Annotated[Names, _names("columns whose cells list several choices")] = None
    where: Annotated[Names, _repeatable("keep such rows, as in Quantity>0", "CONDITION")] = None
    missing: Annotated[Names, _names("the words for a missing value", "WORD,WORD")] = None
    decimal: Annotated[Literal[".", ","] | None, Option("the decimal mark")] = None
    as_is: Annotated[bool, Option("guess nothing; keep ids, totals and spellings")] = False
    encoding: Annotated[str, Option("the encoding of a text file", "NAME")] = "utf-8"
    item_names: Annotated[
        Iterable[object] | None, Option("the names of a matrix's columns", is_python_only=True)
    ] = None


class LimitOptions(Options, section="output and limits"):
    max_memory: Annotated[
        int | str | None, Option("the memory budget, such as 2G; by default 60% of all", "SIZE")
    ] = None
    threads: Annotated[int | None, Option("the threads to use; by default all cores", "K")] = None
    progress: Annotated[
        Progress, Option("True for a progress line, or a function to call", is_python_only=True)
    ] = None


class LoadOptions(ReadOptions, LimitOptions):
    pass


class BinOptions(Options, section="numeric columns and the class"):
    discretize: Annotated[BinMethod | None, Option("how to choose the bins")] = "width"
    bins: Bins = 10
    cuts: Annotated[Cuts, _repeatable("a column's cuts; or COL=child,17,adult", "COL=17,64")] = None
    class_column: ClassColumn = None


class InputOptions(BinOptions, LoadOptions):
    """All that it takes to get from a source to items."""

    def check(self) -> None:
        if (self.bins or 0) > MAX_BINS:
            raise InputError(f"`bins` must be at most {MAX_BINS}, not {self.bins}")

    def names_in(self, *keywords: str) -> list[Any]:
        """The items and columns that these options name, where this job has them."""
        return [name for keyword in keywords for name in as_list(getattr(self, keyword, None))]


class MiningOptions(InputOptions):
    zero_as_missing: Annotated[
        bool, Option("a column's first label, or its no, is no item", flag="-Z")
    ] = False


class SupportOptions(MiningOptions):
    min_support: MinSupport = field(default=None, kw_only=False)
    min_count: MinCount = None

    def check(self) -> None:
        super().check()
        _check_support(self.min_support)
        if (self.min_support is None) == (self.min_count is None):
            raise InputError(_ONE_SUPPORT)


_ONE_SUPPORT = "give one of `min_support` (a fraction) and `min_count` (rows)"


def _check_support(support: float | None) -> None:
    if support is not None and support > 1 and float(support).is_integer():
        percent = f", and for {support:g}% write {support / 100:g}" * (support <= 100)
        raise InputError(
            f"`min_support` must be a fraction from 0 to 1, not {support:g}; "
            f"for {support:,.0f} rows give `min_count={support:.0f}`{percent}"
        )
    check_fraction("min_support", support or 0)


class ItemsetOptions(SupportOptions):
    kind: Annotated[
        Kind, Option("closed: no superset is as frequent; maximal: none is frequent")
    ] = "all"
    max_length: ItemsetLength = None


class ExplainOptions(SupportOptions):
    method: Annotated[Literal["apriori", "fpgrowth"], Option("the algorithm to show")] = "apriori"
    min_confidence: Annotated[float, _fraction("the least confidence", "C")] = 0.9
    max_length: ItemsetLength = None


class SearchOptions(MiningOptions):
    """What `rules` and `best` share."""

    target: Annotated[Names, _repeatable("the consequence: an item, or any of a column")] = None
    require: Annotated[Names, _repeatable("an item that every premise has")] = None
    exclude: Annotated[Names, _repeatable("an item or column that no premise has")] = None
    across: Annotated[
        str | None, Option("keep rules whose two sides share no value of this column", "COL")
    ] = None
    value: Annotated[
        str | None, Option("amounts to add up for each rule: a column, or COL*COL", "COL")
    ] = None
    max_length: Annotated[
        int | None, Option("the most items in both sides together", "L", least=2)
    ] = None
    holdout: Annotated[
        float | None, _fraction("keep this share of the rows aside, and check on them", "F")
    ] = None
    seed: Seed = 1
    measures: Annotated[
        Names,
        _names(
            f"also show any of {', '.join(get_args(Literal[FurtherMeasure, Tallied]))}", "NAME,NAME"
        ),
    ] = None


class RuleOptions(SupportOptions, SearchOptions):
    min_confidence: Annotated[
        float | None, _fraction("the least confidence; 0.9 if no other limit is given", "C")
    ] = None
    min_lift: Annotated[float | None, Option("the least lift", "X")] = None
    min_leverage: Annotated[float | None, Option("the least leverage", "X")] = None
    min_conviction: Annotated[float | None, Option("the least conviction", "X")] = None
    min_length: Annotated[int | None, Option("the fewest items in both sides together", "L")] = None
    max_consequence: Annotated[int | None, Option("the most items in a consequence", "K")] = None
    non_redundant: Annotated[bool, Option("drop a rule if a simpler one is as confident")] = False
    alpha: Annotated[float | None, _fraction("keep what passes Fisher's test at this", "A")] = None
    correction: Annotated[Correction, Option("the correction for testing many rules")] = "holm"
    n_tests: Annotated[
        int | None, Option("correct for so many rules, not for all possible ones", "K")
    ] = None
    top: Annotated[int | None, Option("keep only the first so many rules", "N", "--top -N")] = None
    by: Annotated[
        SortKey | Literal["value"] | None, Option("sort by count, value or any measure", "MEASURE")
    ] = None

    def check(self) -> None:
        super().check()
        if self.by == "value" and not self.value:
            raise InputError("`by='value'` needs a column of amounts; name it with `value`")

    @property
    def thresholds(self) -> dict[str, float]:
        """Those that are given besides the confidence's, by measure."""
        given = {
            "lift": self.min_lift,
            "leverage": self.min_leverage,
            "conviction": self.min_conviction,
        }
        return {name: least for name, least in given.items() if least is not None}

    @property
    def confidence_threshold(self) -> float:
        default = 0 if self.thresholds else 0.9
        return default if self.min_confidence is None else self.min_confidence

    @property
    def sort_key(self) -> str:
        return self.by or "confidence"


class BestOptions(SearchOptions):
    num_rules: Annotated[int, Option("the most rules", "N", "-N")] = field(
        default=10, kw_only=False
    )
    min_support: MinSupport = None
    min_count: MinCount = None
    discretize: Annotated[
        BinMethod | None, Option("fixed bins, in place of searched thresholds")
    ] = None
    bins: Annotated[int | None, Option("the number of fixed bins; by default 3", "K")] = None

    def check(self) -> None:
        super().check()
        _check_support(self.min_support)
        if self.min_support is not None and self.min_count is not None:
            raise InputError(_ONE_SUPPORT)
        if self.max_length and self.max_length <= len(as_list(self.require)):
            raise InputError(f"`max_length={self.max_length}` leaves no room for a consequence")


class VersionOptions(InputOptions):
    weka: Annotated[Literal["3.6", "3.8"], Option("the version of Weka to match")] = "3.6"


class AssociatorOptions(VersionOptions):
    """What Weka's Apriori and FPGrowth share."""

    num_rules: Annotated[int, Option("how many rules are wanted", "N", "-N", least=_ANY)] = field(
        default=10, kw_only=False
    )
    metric: Metric = "confidence"
    min_metric: Annotated[
        float | None, Option("the metric's least value; 0.9 for confidence", "C", "-C")
    ] = None
    delta: Annotated[float, Option("the step by which the support falls", "D", "-D")] = 0.05
    upper_bound: Annotated[float, Option("the highest support", "U", "-U")] = 1.0
    lower_bound: Annotated[float, Option("the lowest support", "M", "-M")] = 0.1

    @property
    def metric_name(self) -> str:
        names = get_args(WekaMetric)
        return str(self.metric if self.metric in names else names[int(self.metric)])

    @property
    def threshold(self) -> float:
        return 0.9 if self.min_metric is None else float(self.min_metric)

    def check(self) -> None:
        super().check()
        if math.isinf(self.threshold):
            raise InputError(f"`min_metric` must be a finite number, not {self.min_metric}")


class AprioriOptions(AssociatorOptions, MiningOptions):
    significance: Annotated[
        float | None, Option("the level of a chi-square test, or -1 for none", "S", "-S")
    ] = None
    list_itemsets: Annotated[bool, Option("list the frequent itemsets", flag="-I")] = False
    remove_missing_columns: Annotated[
        bool, Option("drop columns that have no values", flag="-R")
    ] = False
    verbose: Annotated[bool, Option("give a report after every cycle", flag="-V")] = False
    class_rules: Annotated[bool, Option("only rules that predict the class", flag="-A")] = False
    delimiters: Annotated[
        str, Option("list rules with X between fields and Y between items", "XY", "-B")
    ] = ""

    @property
    def threshold(self) -> float:
        defaults = {"confidence": 0.9, "lift": 1.1, "leverage": 0.1, "conviction": 1.1}
        return defaults[self.metric_name] if self.min_metric is None else float(self.min_metric)

    @property
    def significance_level(self) -> float | None:
        return None if self.significance == -1 else self.significance

    def check(self) -> None:
        super().check()
        check_fraction("delta", self.delta)
        check_fraction("lower_bound", self.lower_bound)
        check_fraction("significance", self.significance_level or 0)
        if not 0 < self.upper_bound <= 2:
            raise InputError(
                f"`upper_bound` must be a fraction above 0 and at most 2, not {self.upper_bound:g}"
            )
        if self.metric_name in ("confidence", "leverage"):
            check_fraction("min_metric", max(self.threshold, 0))
        if self.class_rules and self.metric_name != "confidence":
            raise InputError("`class_rules` ranks by confidence only; leave out `metric`")


class FPGrowthOptions(AssociatorOptions):
    positive_index: Annotated[int, Option("which of two labels is the item", "P", "-P", _ANY)] = 2
    max_items: Annotated[int, Option("the most items in a rule; -1 for any", "I", "-I", _ANY)] = -1
    all_rules: Annotated[bool, Option("all rules at the lowest support", flag="-S")] = False
    transactions_with: Annotated[
        str, Option("only rows with these items", "COL,COL", "-transactions")
    ] = ""
    rules_with: Annotated[str, Option("only rules with these items", "COL,COL", "-rules")] = ""
    use_or: Annotated[bool, Option("any one of those items will do", flag="-use-or")] = False
    bins: Bins = 2

    def check(self) -> None:
        super().check()
        check_whole("num_rules", self.num_rules)
        if self.positive_index not in (1, 2):
            raise InputError(f"`positive_index` must be 1 or 2, not {self.positive_index}")
        for name, least in (("upper_bound", 0), ("lower_bound", 0), ("delta", 1 / MAX_CYCLES)):
            if not least <= getattr(self, name) < math.inf:
                raise InputError(f"`{name}` must be a fraction above 0, or a number of rows")


class TrainingOptions(InputOptions):
    class_column: Annotated[int | str | None, Option(_CLASS_HELP, "COLUMN", "-c --target")] = field(
        default=None, kw_only=False
    )
    method: Annotated[
        Literal["scorecard", "cba"] | None, Option("a scorecard, unless an option of CBA is given")
    ] = None
    max_rules: Annotated[
        int | None, Option("the most rules; for a scorecard 20 or a few more", "K")
    ] = None
    max_length: Annotated[
        int | None, Option("the most items in a rule with its class; 4", "L", least=2)
    ] = None
    balanced: Annotated[bool, Option("weigh the classes equally, however rare")] = False
    pruning: Annotated[
        Literal["aic", "none"] | None, Option("CBA's guard against overfitting; by default aic")
    ] = None
    min_support: Annotated[float | None, _fraction("CBA's least support; by default 0.01")] = None
    min_confidence: Annotated[
        float | None, _fraction("CBA's least confidence; by default 0.5", "C")
    ] = None
    discretize: Annotated[BinMethod | None, Option("CBA's bins; by default mdl")] = None
    bins: Annotated[int | None, Option("the number of CBA's bins, except with mdl", "K")] = None

    @property
    def options_of_cba(self) -> list[str]:
        names = ("pruning", "min_support", "min_confidence", "discretize", "bins")
        return [name for name in names if getattr(self, name) is not None]

    @property
    def is_cba(self) -> bool:
        return self.method == "cba" or bool(self.options_of_cba)

    def check(self) -> None:
        super().check()
        if self.method == "scorecard" and self.options_of_cba:
            raise InputError(f"`{self.options_of_cba[0]}` is only for `method='cba'`")
        if self.is_cba and self.balanced:
            raise InputError("`balanced` is only for a scorecard; leave out CBA's options")


class ValidationOptions(TrainingOptions):
    folds: Annotated[int, Option("the number of stratified folds", "K", least=2)] = 10
    seed: Seed = 1


class SuggestOptions(ReadOptions):
    n: Annotated[int | None, Option("the most suggestions for a basket; None for all")] = field(
        default=10, kw_only=False
    )


class HitRateOptions(SuggestOptions):
    seed: Seed = 1


# What only the command line has


class CommandOptions(LoadOptions, section="output and limits"):
    output: Annotated[str, Option("write here; it is replaced only on success", "FILE", "-o")] = ""
    format: Annotated[str | None, Option("by default, what the suffix of -o says")] = None


class RuleOutputOptions(Options, section="output and limits"):
    plot: Annotated[Plot | None, Option("the picture for png, svg and pdf; by default graph")] = (
        None
    )
    save: Annotated[str, Option("save the rules, for evaluate and recommend", "RULES.json")] = ""


class ClusterOptions(Options, section="output and limits"):
    cluster: Annotated[str, Option("count on Dask: a new cluster, or yours", "local|ADDRESS")] = ""


class EvaluateOptions(ReadOptions):
    rules: Annotated[str, Option("rules that --save wrote", "RULES.json")] = ""

    def check(self) -> None:
        if not self.rules:
            raise InputError("name the saved rules with `rules`")


class RecommendOptions(ReadOptions):
    rules: Annotated[
        str, Option("rules that --save wrote; by default a recommender is fitted", "RULES.json")
    ] = ""
    save: Annotated[str, Option("save the recommender", "RULES.json")] = ""
    top: Annotated[int, Option("the most suggestions for a basket", "N", "-N")] = 5
    per_item: Annotated[bool, Option("suggest for each item, and not for each basket")] = False
    hit_rate: Annotated[bool, Option("hide an item of each basket, and look for it")] = False

    def check(self) -> None:
        if self.rules and self.save:
            raise InputError("give `rules` or `save`, not both")
        if self.per_item and self.hit_rate:
            raise InputError("give `per_item` or `hit_rate`, not both")


class ClassifyOptions(ValidationOptions):
    test: Annotated[str, Option("measure on this file", "FILE")] = ""
    folds: Annotated[int, Option("measure on stratified folds; 0 for not", "K", least=0)] = 10
    save: Annotated[str, Option("save the model", "MODEL.json")] = ""

    def check(self) -> None:
        super().check()
        if self.test and "folds" in self.given():
            raise InputError("give `test` or `folds`, not both")


class ExploreOptions(Options):
    port: Annotated[
        int, Option("the port on this computer; by default any free one", "N", least=0)
    ] = 0
    browser: Annotated[bool, Option("open the page in a browser")] = True

    def check(self) -> None:
        if self.port > 2**16 - 1:
            raise InputError(f"`port` must be at most 65535, not {self.port}")


class PredictOptions(ReadOptions):
    model: Annotated[str, Option("a model that classify saved", "MODEL.json")] = ""
    keep: Annotated[Names, _names("columns to carry to the output; by default the id")] = None
    all_rules: Annotated[bool, Option("also list all the rules that counted")] = False

    def check(self) -> None:
        if not self.model:
            raise InputError("name the saved model with `model`")

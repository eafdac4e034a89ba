"""Each command: one call of the library, advice where it found little, and the text to write."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

import wekapriori as wa
from wekapriori.base import budget
from wekapriori.base.arrays import Array
from wekapriori.base.data import Table
from wekapriori.base.errors import InputError, either, some_of
from wekapriori.base.items import Items
from wekapriori.cli.parser import command_line, with_flags
from wekapriori.discretize import binned
from wekapriori.discretize.given import parse_cuts
from wekapriori.options import (
    AprioriOptions,
    BestOptions,
    ClassifyOptions,
    EvaluateOptions,
    ExplainOptions,
    FPGrowthOptions,
    InputOptions,
    ItemsetOptions,
    LoadOptions,
    Plot,
    PredictOptions,
    ReadOptions,
    RecommendOptions,
    RuleOptions,
    SupportOptions,
    TrainingOptions,
    VersionOptions,
)
from wekapriori.prepare import loaded, request_for
from wekapriori.read import load_for_job
from wekapriori.write import output

Pieces = Iterable[str | bytes]


@dataclass
class Call:
    source: Any
    path: str
    format: str
    plot: Plot
    notices: list[str]
    is_saved: bool
    result: Any = None  # the rules or the model, for --save

    def keywords(self, options: ReadOptions) -> dict[str, Any]:
        """Those given. A log's customers are not read where nothing will be tested."""
        given = options.given()
        may_test = self.is_saved or given.keys() & {"alpha", "holdout", "measures"}
        return given if may_test else {"customer": "none", **given}

    def note_bins(self, items: Items, options: InputOptions) -> None:
        given, method = parse_cuts(options.cuts), options.discretize
        names = [a.name for a in items.attributes if a.cuts is not None and a.name not in given]
        how = "by MDL" if method == "mdl" else f"into {options.bins} bins of equal {method}"
        if options.given().get("zero_as_missing"):
            self.note_denials(items, np.setdiff1d(np.arange(len(items)), items.zeros()), "")
        if names:
            advice = "see --discretize, --bins and --nominal"
            self.notices.append(f"binned {some_of(names)} {how}; {advice}")

    def note_denials(self, items: Items, mined: Array, other_cure: str) -> None:
        """ARFF's {TRUE,FALSE} makes FALSE the item where only one label counts."""
        is_denial = (items.pair(i)[1].lower() in ("false", "no", "0", "n", "f") for i in mined)
        denials = [] if items.are_baskets else list(compress(mined.tolist(), is_denial))
        if names := [items.names[i] for i in denials if len(items.in_column(items.column[i])) == 2]:
            self.notices.append(
                f"as in Weka, the order of the declared labels makes {some_of(names, 3)} the item; "
                f"to mine the opposite, {other_cure}swap the labels in the @attribute line"
            )

    def render(self, result: "wa.Rules | wa.Itemsets") -> Pieces:
        return output.render(result._listing(), self.format, self.plot)


def apriori(call: Call, options: AprioriOptions) -> Pieces:
    result = wa.apriori(call.source, **call.keywords(options))
    rules = call.result = result.rules
    call.note_bins(rules._items, options)
    if len(rules) < options.num_rules:
        can_go_lower = result.min_support * rules.n_rows >= 1.5
        advice = either(
            can_go_lower and ("a lower -M" if options.delta else "a -D above 0"),
            (options.threshold > 0 or options.metric_name == "leverage") and "a lower -C",
            options.significance_level is not None and "no -S",
        )
        call.notices.append(
            f"found {len(rules):,} of {options.num_rules:,} rules down to support "
            f"{result.min_support:.4g}" + (advice and f"; for more, try {advice}")
        )
    return result.pieces() if call.format == "text" else call.render(rules)


def fpgrowth(call: Call, options: FPGrowthOptions) -> Pieces:
    from wekapriori.weka.fpgrowth import fpgrowth_report, fpgrowth_rows, positive_items
    from wekapriori.weka.versions import weka_version

    rows = fpgrowth_rows(call.source, options)
    call.note_bins(rows.items, options)
    if options.positive_index == 2:
        call.note_denials(rows.items, positive_items(rows, 2), "give -P 1 or ")
    if options.transactions_with and weka_version(options).fpgrowth_ignores_transactions:
        call.notices.append("Weka 3.8 itself ignores -transactions; this report heeds it")
    with budget.amending({"min_support": "a higher `lower_bound`", "max_length": "`max_items`"}):
        return fpgrowth_report(rows, options)


def explain(call: Call, options: ExplainOptions) -> Pieces:
    explanation = wa.explain(call.source, **options.given())
    call.note_bins(explanation._items, options)
    return [f"{explanation}\n"]


def itemsets(call: Call, options: ItemsetOptions) -> Pieces:
    found = wa.find_itemsets(call.source, **call.keywords(options))
    call.note_bins(found._items, options)
    if not len(found):
        advice = _lower_support(options, found.n_rows)
        call.notices.append("found no itemsets" + (f"; try {advice}" if advice else ""))
    return call.render(found.sort())


def rules(call: Call, options: RuleOptions) -> Pieces:
    keywords = call.keywords(options.replace(by=options.sort_key))
    found = call.result = wa.find_rules(call.source, **keywords)
    call.note_bins(found._items, options)
    if options.alpha is not None:
        call.notices.append(f"p_value is {found.settings['p_value']}")
    if not len(found):
        thresholds = {"confidence": options.confidence_threshold, **options.thresholds}
        is_tested = options.alpha is not None
        advice = either(
            _lower_support(options, found.n_rows),
            *(f"a lower --min-{measure}" for measure, least in thresholds.items() if least > 0),
            is_tested and "a higher --alpha",
            is_tested and options.max_length != 2 and "a lower --max-length, to test fewer rules",
            bool(options.require) and "no --require",
        )
        call.notices.append("found no rules" + (advice and f"; try {advice}"))
    return call.render(found)


def _lower_support(options: SupportOptions, n_rows: int) -> str | None:
    count = options.min_count or (options.min_support or 0) * n_rows
    return "a lower support" if count > 1 else None


def best(call: Call, options: BestOptions) -> Pieces:
    shortlist = call.result = wa.best_rules(call.source, **options.given())
    if call.format == "text":
        return [shortlist._text(command_line("rules", call.path, shortlist._all_rules)), "\n"]
    call.notices.append("; ".join(f"{k}: {v}" for k, v in shortlist.settings.items()))
    call.notices += [shortlist._why_empty.replace("\n", " ")] * (not len(shortlist))
    return call.render(shortlist)


def evaluate(call: Call, options: EvaluateOptions) -> Pieces:
    saved = wa.load_rules(options.rules)
    compared = call.result = saved.compare(call.source, **options.given(ReadOptions))
    if len(compared) and not compared.premise_count.any():
        call.notices.append("no rule applies to any row; see how describe reads the data")
    return call.render(compared)


def recommend(call: Call, options: RecommendOptions) -> Pieces:
    from wekapriori.cli import suggestions

    return suggestions.recommend(call, options)


def classify(call: Call, options: ClassifyOptions) -> Pieces:
    data = load_for_job(call.source, request_for(options, needs_table=True))
    training = options.given(TrainingOptions).items()
    keywords = {name: value for name, value in training if name not in ReadOptions.keywords}
    model = call.result = wa.train_classifier(data, **keywords)
    call.notices.extend(model.notices)
    score = None
    if options.test:
        score = model.evaluate(options.test, join=options.join, on=options.on)
    elif options.folds:
        score = wa.cross_validate(data, folds=options.folds, seed=options.seed, **keywords)
    if call.format == "json":
        import json

        whole = {"model": model.to_dict(), "evaluation": score and score.to_dict()}
        return [json.dumps(whole, ensure_ascii=False, indent=1), "\n"]
    return [f"{model}\n", f"\n{score}\n" if score else ""]


def predict(call: Call, options: PredictOptions) -> Pieces:
    from wekapriori.classify.predictions import predictions

    return predictions(wa.load_classifier(options.model), call.source, options, call.format)


def discretize(call: Call, options: VersionOptions) -> Pieces:
    from wekapriori.weka.versions import weka_binning
    from wekapriori.write.arff import arff

    table = binned(loaded(call.source, options, keeps_zeros=True), weka_binning(options))
    if not isinstance(table, Table):
        raise InputError("baskets have no numbers to bin; discretize takes a table")
    call.note_bins(Items.of(table), options)
    return arff(table)


def describe(call: Call, options: LoadOptions) -> Pieces:
    return [with_flags(f"{wa.describe(call.source, **options.given())}\n", "describe")]

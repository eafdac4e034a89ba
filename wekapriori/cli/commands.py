"""Each command: load the data, make one library call, and hand its text on."""

import os
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any, NamedTuple, cast

import wekapriori as wa
from wekapriori.base import budget, job
from wekapriori.base.data import Data, Table, class_named
from wekapriori.base.errors import InputError, check_choice, check_whole, either, shown
from wekapriori.base.items import Items
from wekapriori.base.options import DEFAULT_BINS, Plot
from wekapriori.base.progress import ProgressLine
from wekapriori.cli.parser import FPGROWTH, with_flags
from wekapriori.discretize.given import parse_cuts
from wekapriori.read import ReadOptions, load_for_job, load_like
from wekapriori.read.settings import Settings
from wekapriori.read.sources import ClusterFiles, files_of, name_of
from wekapriori.write import files, output
from wekapriori.write.sheet import Sheet

Options = dict[str, Any]
Pieces = Iterable[str | bytes]

_LISTS = ("basket", "item", "ignore", "nominal", "missing")


class _Request(NamedTuple):
    source: Any
    reading: Options
    format: str
    notices: list[str]
    plot: Plot
    to_save: list[Any]  # the rules or the model, for --save

    def data(self, **needs: Any) -> Data:
        return load_for_job(self.source, Settings(**self.reading, **needs))

    def mine(self, function: Callable[..., Any], options: Options) -> Any:
        return function(self.source, **self.reading, **options)

    def note_bins(self, items: Items, options: Options) -> None:
        given = parse_cuts(options.get("cuts"))
        names = [
            shown(a.name) for a in items.attributes if a.cuts is not None and a.name not in given
        ]
        method, bins = options.get("discretize", "width"), options.get("bins", DEFAULT_BINS)
        how = "by MDL" if method == "mdl" else f"into {bins} bins of equal {method}"
        more = f" and {len(names) - 5:,} more" if len(names) > 5 else ""
        if names:
            advice = "see --discretize, --bins and --nominal"
            self.notices.append(f"binned {', '.join(names[:5])}{more} {how}; {advice}")

    def render(self, sheet: Sheet) -> Pieces:
        """A page names its data, but not the folder, since it may be passed on."""
        name = os.path.basename(name_of(self.source[0] if self.is_on_cluster else self.source))
        sheet = sheet._replace(settings={"data": name, **sheet.settings})
        return output.render(sheet, self.format, self.plot)

    @property
    def is_on_cluster(self) -> bool:
        return isinstance(self.source, ClusterFiles)


def run(
    command: str,
    options: Options,
    show: Callable[[Pieces], None],
    notices: list[str],
) -> None:
    """Run a command, and add to the notices."""
    path, file, formats = options.pop("data"), options.pop("output", "-"), options.pop("formats")
    format = options.pop("format", None) or output.format_of(file, formats)
    plot, save = options.pop("plot", None), options.pop("save", None)
    check_choice("plot", plot or "graph", Plot)
    if plot and format not in output.PICTURES:
        raise InputError("--plot needs a picture to write, as in -o rules.png")
    if format in ("xlsx", *output.PICTURES) and file == "-" and sys.stdout and sys.stdout.isatty():
        raise InputError(f"{format} is not for a terminal; name a file with -o")
    if path == "-" and sys.stdin is None:
        raise InputError("standard input is closed; name a file with -t")
    inputs = [path, *(options[name] for name in ("test", "model", "rules") if name in options)]
    outputs = [file, *([save] if save else [])]
    files.check_outputs(_behind(outputs, sys.stdout), _behind(inputs, sys.stdin, expand=True))
    reading = {name: options.pop(name) for name in ReadOptions.__optional_keys__ & options.keys()}
    reading |= {name: ",".join(reading[name]) for name in _LISTS if name in reading}

    with ExitStack() as stack:
        line = stack.enter_context(ProgressLine()) if sys.stderr and sys.stderr.isatty() else None
        stack.enter_context(
            job.running(options.pop("max_memory", None), options.pop("threads", None), line)
        )
        source: Any = getattr(sys.stdin, "buffer", sys.stdin) if path == "-" else path
        if "cluster" in options:
            from wekapriori.cluster.connect import files_on_cluster

            source = stack.enter_context(files_on_cluster(path, options.pop("cluster")))
        request = _Request(source, reading, format, notices, plot or "graph", [])
        pieces = _COMMANDS[command](request, options)
        for result in request.to_save if save else ():
            result.save(save)
        if file != "-":
            files.replace_file(file, pieces)
        else:
            if line and sys.stdout and sys.stdout.isatty():
                line.stop()
            show(pieces)


def _behind(paths: list[str], stream: Any, expand: bool = False) -> list[str | int]:
    """The files behind some options: a folder's own, and for - the standard stream's."""
    found: list[str | int] = []
    for path in paths:
        if path != "-":
            found += [part.path for part in (expand and files_of(path)) or ()] or [path]
        elif stream is not None:
            with suppress(OSError):  # it is no real file
                found.append(stream.fileno())
    return found


def _apriori(request: _Request, options: Options) -> Pieces:
    result: wa.AprioriResult = request.mine(wa.apriori, options)
    request.note_bins(result.rules.items, options)
    request.to_save.append(result.rules)
    if len(result.rules) < (wanted := options.get("num_rules", 10)):
        can_go_lower = result.min_support * result.rules.n_rows >= 1.5
        least = options.get("min_metric", 1)
        advice = either(
            can_go_lower and ("a -D above 0" if options.get("delta") == 0 else "a lower -M"),
            (least > 0 or str(options.get("metric")) in ("2", "leverage")) and "a lower -C",
            options.get("significance", -1) != -1 and "no -S",
        )
        request.notices.append(
            f"found {len(result.rules):,} of {wanted:,} rules down to support "
            f"{result.min_support:.4g}" + (advice and f"; for more, try {advice}")
        )
    if request.format == "text":
        return result.pieces()
    return request.render(result.rules.sheet())


def _fpgrowth(request: _Request, options: Options) -> Pieces:
    from wekapriori.api.prepare import Front
    from wekapriori.weka.fpgrowth import Growth, report
    from wekapriori.weka.labels import binned_attribute
    from wekapriori.weka.settings import metric_named
    from wekapriori.weka.versions import weka_version

    version, metric = (
        weka_version(options.pop("weka", "3.6")),
        metric_named(options.pop("metric", 0)),
    )
    growth = Growth(version, metric, **{k: v for k, v in options.items() if k in Growth._fields})
    front = Front.of(defaultdict(lambda: None, {"bins": 2, **options, **request.reading}))
    front = front.with_binning(label=partial(binned_attribute, version=version))
    rows = front.bin(front.with_reading(keeps_zeros=True).load(request.source))
    request.note_bins(rows.items, {"bins": 2, **options})
    if growth.transactions_with and version.fpgrowth_ignores_transactions:
        request.notices.append("Weka 3.8 itself ignores -transactions; this report heeds it")
    with budget.amending({"min_support": "a higher `lower_bound`", "max_length": "`max_items`"}):
        return report(rows, growth)


def _explain(request: _Request, options: Options) -> Pieces:
    explanation = request.mine(wa.explain, options)
    request.note_bins(explanation[0].merged.items, options)
    return [f"{explanation}\n"]


def _itemsets(request: _Request, options: Options) -> Pieces:
    itemsets: wa.Itemsets = request.mine(wa.find_itemsets, options)
    request.note_bins(itemsets.items, options)
    if not len(itemsets):
        advice = _lower_support(options, itemsets.n_rows)
        request.notices.append("found no itemsets" + (f"; try {advice}" if advice else ""))
    return request.render(itemsets.sort().sheet())


def _rules(request: _Request, options: Options) -> Pieces:
    rules: wa.Rules = request.mine(wa.find_rules, {"by": "confidence"} | options)
    request.note_bins(rules.items, options)
    request.to_save.append(rules)
    if not len(rules):
        stated = {"min_confidence": float(rules.settings["minimum confidence"]), **options}
        thresholds = ("min_confidence", "min_lift", "min_leverage", "min_conviction")
        advice = either(
            _lower_support(options, rules.n_rows),
            *(f"a lower --{t.replace('_', '-')}" for t in thresholds if stated.get(t, 0) > 0),
            "alpha" in options and "a higher --alpha",
            "alpha" in options
            and options.get("max_length") != 2
            and "a lower --max-length, to test fewer rules",
            "require" in options and "no --require",
        )
        request.notices.append("found no rules" + (advice and f"; try {advice}"))
    return request.render(rules.sheet())


def _lower_support(options: Options, n_rows: int) -> str | None:
    count = options.get("min_count") or options.get("min_support", 0) * n_rows
    return "a lower support" if count > 1 else None


def _best(request: _Request, options: Options) -> Pieces:
    shortlist = request.mine(wa.best_rules, options)
    request.to_save.append(shortlist)
    if request.format == "text":
        return [f"{shortlist}\n"]
    request.notices.append("; ".join(f"{k}: {v}" for k, v in shortlist.settings.items()))
    return request.render(shortlist.sheet())


def _evaluate(request: _Request, options: Options) -> Pieces:
    rules = wa.load_rules(options["rules"]).compare(request.source, **request.reading)
    request.to_save.append(rules)
    if len(rules) and not rules.premise_count.any():
        request.notices.append("no rule applies to any row; see how describe reads the data")
    return request.render(rules.sheet())


def _recommend(request: _Request, options: Options) -> Pieces:
    from wekapriori.results import advice

    rules, n = wa.load_rules(options["rules"]), options.get("top", 5)
    check_whole("top", n)
    if "hit_rate" in options:
        return [f"{rules.hit_rate(request.source, n, **request.reading)}\n"]
    data = load_like(
        request.source, rules.items, cast(ReadOptions, request.reading), every_row=True
    )
    found = advice.suggest(rules, advice.rows_of(rules, data), n)
    return advice.as_records(found, data, request.format)


def _classify(request: _Request, options: Options) -> Pieces:
    from wekapriori.classify import cross_validate

    test = options.pop("test", None)
    if test and "folds" in options:
        raise InputError("give --test or --folds, not both")
    folds, seed = options.pop("folds", 0 if test else 10), options.pop("seed", 1)
    named = (options.get("class_column"), *parse_cuts(options.get("cuts")))
    data = request.data(needs_table=True, spoken_of=named)
    model = wa.train_classifier(data, **options)
    request.notices.extend(model.notices)
    score = None
    if test:
        score = model.evaluate(test)
    elif folds:
        score = cross_validate(data, folds=folds, seed=seed, **options)
    request.to_save.append(model)
    if request.format == "json":
        import json

        whole = {"model": model.to_dict(), "evaluation": score and score.to_dict()}
        return [json.dumps(whole, ensure_ascii=False, indent=1), "\n"]
    return [f"{model}\n", f"\n{score}\n" if score else ""]


def _predict(request: _Request, options: Options) -> Pieces:
    from wekapriori.classify.predictions import predictions

    model = wa.load_classifier(options["model"])
    keep, all_rules = ",".join(options.get("keep", ())), "all_rules" in options
    reading = cast(ReadOptions, request.reading)
    return predictions(model, request.source, reading, request.format, keep, all_rules)


def _discretize(request: _Request, options: Options) -> Pieces:
    from wekapriori.discretize import Binning, binned
    from wekapriori.weka.labels import binned_attribute
    from wekapriori.weka.versions import weka_version
    from wekapriori.write.arff import arff

    given = parse_cuts(options.get("cuts"))
    data = request.data(keeps_zeros=True, spoken_of=(options.get("class_column"), *given))
    label = partial(binned_attribute, version=weka_version(options.get("weka", "3.6")))
    method, bins = options.get("discretize", "width"), options.get("bins", DEFAULT_BINS)
    table = binned(
        data, Binning(method, bins, class_named(data, options.get("class_column")), label, given)
    )
    if not isinstance(table, Table):
        raise InputError("baskets have no numbers to bin; discretize takes a table")
    request.note_bins(Items.of(table), options)
    return arff(table)


def _describe(request: _Request, options: Options) -> Pieces:
    return [with_flags(f"{request.mine(wa.describe, options)}\n", "describe")]


_COMMANDS = {
    "describe": _describe,
    "": _apriori,
    "itemsets": _itemsets,
    "rules": _rules,
    "best": _best,
    "evaluate": _evaluate,
    "recommend": _recommend,
    "classify": _classify,
    "predict": _predict,
    "explain": _explain,
    "discretize": _discretize,
    FPGROWTH: _fpgrowth,
}

"""Each command: load the data, make one library call, and hand its text on."""

import os
import sys
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from typing import Any, NamedTuple

import wekapriori as wa
from wekapriori import job
from wekapriori.cli.progress import ProgressLine
from wekapriori.data import Data, Items, Table
from wekapriori.errors import InputError, shown
from wekapriori.read import ReadOptions
from wekapriori.read.sources import ClusterFiles, name_of
from wekapriori.write import output
from wekapriori.write.sheet import Sheet

Options = dict[str, Any]


class _Request(NamedTuple):
    source: Any
    reading: Options
    format: str
    notices: list[str]

    def data(self, layout: str | None = None) -> Data:
        reading: Options = {"layout": layout, **self.reading}
        data = wa.load(self.source, **reading)
        self.notices.extend(data.notices)
        return data

    def mine(self, function: Callable[..., Any], options: Options) -> Any:
        """Call a library function that can also leave the reading to a cluster."""
        if self.is_on_cluster:
            return function(self.source, **self.reading, **options)
        return function(self.data(), **options)

    def note_bins(self, items: Items, options: Options) -> None:
        names = [shown(a.name) for a in items.attributes or () if a.cuts is not None]
        method, bins = options.get("discretize", "width"), options.get("bins", 10)
        how = "by MDL" if method == "mdl" else f"into {bins} bins of equal {method}"
        more = f" and {len(names) - 5:,} more" if len(names) > 5 else ""
        if names:
            advice = "see --discretize, --bins and --nominal"
            self.notices.append(f"binned {', '.join(names[:5])}{more} {how}; {advice}")

    def render(self, sheet: Sheet) -> Iterable[str]:
        """A page names its data, but not the folder, since it may be passed on."""
        name = os.path.basename(name_of(self.source[0] if self.is_on_cluster else self.source))
        return output.render(sheet._replace(settings={"data": name, **sheet.settings}), self.format)

    @property
    def is_on_cluster(self) -> bool:
        return isinstance(self.source, ClusterFiles)


def run(
    command: str, options: Options, progress: ProgressLine, show: Callable[[Iterable[str]], None]
) -> list[str]:
    """Run a command and return its notices."""
    path, file, formats = options.pop("data"), options.pop("output", "-"), options.pop("formats")
    suggested = output.format_of(file)
    if suggested not in (*formats, "text") and "format" not in options:
        raise InputError(f"this command writes {' or '.join(formats)}, not {suggested}")
    format = options.pop("format", suggested if suggested in formats else formats[0])
    inputs = [path, options.get("test", ""), options.get("model", "")]
    for target in {file, options.get("save", "-")} - {"-"}:
        _check_output(target, inputs)
    reading = {name: options.pop(name) for name in ReadOptions.__optional_keys__ & options.keys()}
    reading |= {name: ",".join(reading[name]) for name in ("ignore", "nominal") if name in reading}

    with ExitStack() as stack:
        stack.enter_context(
            job.limits(options.pop("max_memory", None), options.pop("threads", None), progress)
        )
        source: Any = getattr(sys.stdin, "buffer", sys.stdin) if path == "-" else path
        if "cluster" in options:
            from wekapriori.cluster.connect import files_on_cluster

            source = stack.enter_context(files_on_cluster(path, options.pop("cluster")))
        request = _Request(source, reading, format, [])
        pieces = _COMMANDS[command](request, options)
        if file != "-":
            output.replace_file(file, pieces)
        else:
            if sys.stdout.isatty():
                progress.stop()
            show(pieces)
    return list(dict.fromkeys(request.notices))


def _check_output(file: str, inputs: list[str]) -> None:
    """Find a slip before the work is done, and before the data is lost to it."""
    if not os.path.isdir(os.path.dirname(file) or "."):
        raise InputError(f"cannot write {file}: there is no such folder")
    if os.path.isfile(file) and any(
        os.path.isfile(i) and os.path.samefile(file, i) for i in inputs
    ):
        raise InputError(f"{file} is an input of this run; write to another file")


def _apriori(request: _Request, options: Options) -> Iterable[str]:
    result: wa.AprioriResult = request.mine(wa.apriori, options)
    request.note_bins(result.rules.premises.catalog.items, options)
    if len(result.rules) < (wanted := options.get("num_rules", 10)):
        advice = "lower -M or -C" if options.get("delta") != 0 else "raise -D or lower -C"
        request.notices.append(
            f"found {len(result.rules):,} of {wanted:,} rules down to support "
            f"{result.min_support:.4g}; for more, {advice}"
        )
    if request.format == "text":
        return result.pieces()
    return request.render(result.rules.sheet())


def _itemsets(request: _Request, options: Options) -> Iterable[str]:
    itemsets: wa.Itemsets = request.mine(wa.find_itemsets, options)
    request.note_bins(itemsets.catalog.items, options)
    if not len(itemsets):
        request.notices.append("found no itemsets; try a lower support")
    return request.render(itemsets.sort().sheet())


def _rules(request: _Request, options: Options) -> Iterable[str]:
    rules: wa.Rules = request.mine(wa.find_rules, {"by": "confidence"} | options)
    request.note_bins(rules.premises.catalog.items, options)
    if not len(rules):
        least = rules.settings["minimum confidence"]
        request.notices.append(
            f"found no rules; try a lower support, or --min-confidence under {least}"
        )
    return request.render(rules.sheet())


def _best(request: _Request, options: Options) -> Iterable[str]:
    shortlist = wa.best_rules(request.data(), **options)
    if request.format == "text":
        return [f"{shortlist}\n"]
    request.notices.append("; ".join(f"{k}: {v}" for k, v in shortlist.settings.items()))
    return request.render(shortlist.sheet())


def _classify(request: _Request, options: Options) -> Iterable[str]:
    from wekapriori.classify import cross_validate

    test, save = options.pop("test", None), options.pop("save", None)
    if test and "folds" in options:
        raise InputError("give --test or --folds, not both")
    folds, seed = options.pop("folds", 0 if test else 10), options.pop("seed", 1)
    data = request.data(layout="table")
    model = wa.train_classifier(data, **options)
    request.notices.extend(model.notices)
    score = None
    if test:
        score = model.evaluate(test, encoding=request.reading.get("encoding", "utf-8"))
    elif folds:
        score = cross_validate(data, folds=folds, seed=seed, **options)
    if save:
        model.save(save)
    if request.format == "json":
        import json

        whole = {"model": model.to_dict(), "evaluation": score and score.to_dict()}
        return [json.dumps(whole, ensure_ascii=False, indent=1), "\n"]
    return [f"{model}\n", f"\n{score}\n" if score else ""]


def _predict(request: _Request, options: Options) -> Iterable[str]:
    model = wa.load_classifier(options["model"])
    return model.predictions_csv(request.source, **request.reading)


def _discretize(request: _Request, options: Options) -> Iterable[str]:
    from wekapriori import prepare
    from wekapriori.versions import weka_version
    from wekapriori.write.arff import arff

    version, class_column = (
        weka_version(options.pop("weka", "3.6")),
        options.pop("class_column", "last"),
    )
    rows = prepare.binned(request.data(), options, class_column, version)  # type: ignore[arg-type]
    if not isinstance(rows.data, Table):
        raise InputError("baskets have no numbers to bin; discretize takes a table")
    request.note_bins(rows.items, options)
    return arff(rows.data)


_COMMANDS = {
    "": _apriori,
    "itemsets": _itemsets,
    "rules": _rules,
    "best": _best,
    "classify": _classify,
    "predict": _predict,
    "discretize": _discretize,
}

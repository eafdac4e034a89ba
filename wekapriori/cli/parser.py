"""The commands and their options. An option's name is the library's keyword, with dashes."""

import argparse
import re
from collections.abc import Sequence
from typing import Any, get_args

from wekapriori import __version__
from wekapriori.base.errors import InputError, unknown_name
from wekapriori.base.options import DEFAULT_BINS, FurtherMeasure
from wekapriori.cli.arguments import Parser

QUOTES = "'\""

_RULE_FORMATS = "text|csv|json|html|xlsx|png|svg|pdf"
_APRIORI, FPGROWTH = "weka.associations.Apriori", "weka.associations.FPGrowth"
_MAIN_HELP = """\
Weka's Apriori: lower the support until N rules are found, and print Weka's report.

further commands, each with its own --help:
  describe    how a file is read, and what is in it: run this first
  itemsets    all, closed or maximal itemsets at a fixed support
  rules       rules at a fixed support, with targets and filters
  best        a few rules worth reading, with no thresholds to guess
  evaluate    count saved rules on other data, beside their old figures
  recommend   suggest items for each basket, by saved rules
  classify    train and test a rule classifier
  predict     apply a saved classifier
  explain     show Apriori's passes on a small input, as exercises ask for them
  discretize  bin numeric columns and write ARFF
  weka.associations.FPGrowth  the report of Weka's other associator"""


def parse(arguments: Sequence[str]) -> tuple[str, dict[str, Any]]:
    """The command ("" for the main job) and the options that were given."""
    arguments = list(arguments)
    has_command = bool(arguments) and arguments[0].isalpha()
    command = arguments.pop(0) if has_command else ""
    for name in (
        ()
        if has_command
        else filter(re.compile(r"weka\.associations\.[\w.]+").fullmatch, arguments)
    ):
        if name not in (_APRIORI, FPGROWTH):
            raise InputError(f"of Weka's associators we have Apriori and FPGrowth, but not {name}")
        command = "" if name == _APRIORI else name
    if command not in COMMANDS:
        raise unknown_name("command", command, [name for name in COMMANDS if name])
    return command, COMMANDS[command]().options_of(arguments)


def with_flags(message: str, command: str) -> str:
    """A message of the library, with this command's options in place of its keywords.

    >>> with_flags("try `lower_bound`, `layout='pairs'` or `milk`", "")
    'try -M, --layout pairs or `milk`'
    """

    def option(mention: re.Match[str]) -> str:
        keyword, value = mention[1], mention[2] or "True"
        parsers = (COMMANDS[name]() for name in (command, *COMMANDS))
        flag = next((parser.flags[keyword] for parser in parsers if keyword in parser.flags), None)
        if flag is None or value in ("True", "False"):
            return mention[0] if flag is None else flag if value == "True" else f"--no-{flag[2:]}"
        import shlex

        return f"{flag} {shlex.quote(value[1:-1] if value[0] in QUOTES else value)}"

    return re.sub(r"`([a-z_]+)(?:=([^`]+))?`", option, message)


def number(text: str) -> float:
    if text.endswith("%"):
        raise argparse.ArgumentTypeError(f"for {text} write {float(text[:-1]) / 100:g}")
    return float(text)


def _main() -> Parser:
    examples = ["-t arff/contact-lenses.arff -N 10 -C 0.9", "-t arff/iris.arff -A --discretize mdl"]
    parser = Parser("", _MAIN_HELP, examples, _APRIORI)
    parser.add_argument("--version", action="version", version=f"wekapriori {__version__}")
    parser.option("-N --num-rules", "N", "rules wanted (10)", int)
    parser.option("-T --metric", "T", "0 confidence (default), 1 lift, 2 leverage or 3 conviction")
    parser.option("-C --min-metric", "C", "least value of the metric (0.9, 1.1, 0.1, 1.1)", number)
    parser.option("-D --delta", "D", "step by which the support is lowered (0.05)", number)
    parser.option("-U --upper-bound", "U", "highest support (1.0)", number)
    parser.option("-M --lower-bound", "M", "lowest support (0.1)", number)
    parser.option("-S --significance", "S", "level of a chi-square test, or -1 for none", number)
    parser.switch("-I --list-itemsets", "list the large itemsets")
    parser.switch("-R --remove-missing-columns", "drop columns whose values are all missing")
    parser.switch("-V --verbose", "print a report after every cycle")
    parser.switch("-A --class-rules", "only rules that predict the class")
    parser.option("-B --delimiters", "XY", "list rules with X between fields and Y between items")
    parser.option("--weka", "3.6|3.8", "the version whose output to match (3.6)")
    _add_mining(parser, _RULE_FORMATS)
    return parser


def _fpgrowth() -> Parser:
    description = (
        "Print the report of Weka's FPGrowth. A bound or step above 1 is a number of rows."
    )
    parser = Parser(FPGROWTH, description, ["-t arff/letters.basket -N 5 -C 0.7"], FPGROWTH)
    parser.option("-P --positive-index", "P", "which of a column's two labels is the item (2)", int)
    parser.option("-I --max-items", "I", "most items in a rule, or -1 for any", int)
    parser.option("-N --num-rules", "N", "rules wanted (10)", int)
    parser.option("-T --metric", "T", "0 confidence (default), 1 lift, 2 leverage or 3 conviction")
    parser.option("-C --min-metric", "C", "least value of the metric (0.9)", number)
    parser.option("-U --upper-bound", "U", "highest support (1.0)", number)
    parser.option("-M --lower-bound", "M", "lowest support (0.1)", number)
    parser.option("-D --delta", "D", "step by which the support is lowered (0.05)", number)
    parser.switch("-S --all-rules", "all rules at the lowest support")
    parser.option("-transactions --transactions-with", "COL,COL", "only rows with these items")
    parser.option("-rules --rules-with", "COL,COL", "only rules with these items")
    parser.switch("-use-or --use-or", "any one of those items will do")
    parser.option("--weka", "3.6|3.8", "the version whose output to match (3.6)")
    _add_binning(parser, "width", 2)
    _add_common(parser, "text")
    return parser


def _explain() -> Parser:
    description = (
        "Show each pass's candidates, pruning and counts, and then the rules that are tried."
    )
    parser = Parser("explain", description, ["-t arff/letters.basket --min-count 2"])
    _add_support(parser)
    parser.option("--min-confidence", "C", "least confidence (0.9)", number)
    parser.option("--max-length", "L", "most items in an itemset", int)
    _add_zero(parser)
    _add_binning(parser, "width")
    _add_common(parser, "text")
    return parser


def _itemsets() -> Parser:
    examples = ["-t arff/letters.basket --min-count 2 --kind closed"]
    parser = Parser("itemsets", "List the itemsets that reach a support.", examples)
    _add_support(parser)
    parser.option("--kind", "all|closed|maximal", "which itemsets (all)")
    parser.option("--max-length", "L", "most items in an itemset", int)
    _add_mining(parser, "text|csv|json|xlsx")
    return parser


def _rules() -> Parser:
    examples = [
        "-t arff/letters.basket --min-support 0.2 --min-confidence 0.7 --top 5 --by lift",
        "-t arff/contact-lenses.arff --min-count 3 --target contact-lenses --non-redundant",
    ]
    parser = Parser("rules", "List the rules that reach a support and every threshold.", examples)
    _add_support(parser)
    parser.option(
        "--min-confidence", "C", "least confidence (0.9, unless another threshold is given)", number
    )
    for metric in ("lift", "leverage", "conviction"):
        parser.option(f"--min-{metric}", "X", f"least {metric}", number)
    parser.option("--max-length", "L", "most items in a rule, both sides together", int)
    parser.option("--min-length", "L", "fewest items in a rule", int)
    parser.option("--max-consequence", "K", "most items in a consequence", int)
    _add_constraints(parser)
    parser.switch("--non-redundant", "drop a rule if one with a shorter premise does as well")
    parser.option("--alpha", "A", "keep rules that pass Fisher's exact test at this level", number)
    parser.option("--correction", "NAME", "for many tests: holm (default), bonferroni, bh or none")
    parser.option("--n-tests", "K", "correct for K rules (all that could have been found)", int)
    parser.option("--top -N", "N", "only the first N rules", int)
    parser.option("--by", "METRIC", "sort by confidence (default), count or any other measure")
    _add_holdout(parser)
    _add_mining(parser, _RULE_FORMATS)
    return parser


def _best() -> Parser:
    examples = ["-t arff/iris.arff --target class --holdout 0.3", "-t arff/iris.arff -o rules.html"]
    parser = Parser("best", "Pick a few short, strong rules about different rows.", examples)
    parser.option("-N --num-rules", "N", "most rules (10)", int)
    _add_constraints(parser)
    _add_holdout(parser)
    _add_support(parser, " (chosen from the data)")
    parser.option("--max-length", "L", "most items in a rule, both sides together (up to 4)", int)
    _add_zero(parser)
    _add_binning(parser, "frequency; with a target, thresholds are searched", 3)
    _add_common(parser, _RULE_FORMATS)
    return parser


def _evaluate() -> Parser:
    description = "Count saved rules on other data, and test each change in confidence."
    parser = Parser("evaluate", description, ["-t april.csv --rules march.json"])
    parser.option("--rules", "RULES.json", "rules that --save wrote", required=True)
    _add_common(parser, _RULE_FORMATS)
    return parser


def _recommend() -> Parser:
    description = "Write each basket's suggestions, with the rule behind each."
    parser = Parser("recommend", description, ["-t carts.csv --rules rules.json -N 3"])
    parser.option("--rules", "RULES.json", "rules that --save wrote", required=True)
    parser.option("-N --top", "N", "most suggestions for a basket (5)", int)
    parser.switch(
        "--hit-rate", "instead, hide an item of each basket and say how often it is found"
    )
    _add_common(parser, "csv|json")
    return parser


def _classify() -> Parser:
    examples = ["-t arff/iris.arff --save model.json", "-t train.csv -c outcome --test test.csv"]
    parser = Parser("classify", "Train a rule classifier and measure its accuracy.", examples)
    parser.option("--method", "scorecard|cba", "rules that add points (default), or a list of them")
    parser.option("--max-rules", "K", "most rules (for a scorecard, 20 or a few more)", int)
    parser.option("--max-length", "L", "most items in a rule, the class included (up to 4)", int)
    parser.switch("--balanced", "weigh the classes equally, however rare")
    parser.option("--test", "FILE", "measure on this file")
    parser.option(
        "--folds", "K", "measure by stratified cross-validation (10), or 0 for not at all", int
    )
    parser.option("--seed", "K", "seed of the folds (1)", int)
    parser.option("--save", "MODEL.json", "save the model")
    parser.section("only CBA has these, --discretize and --bins; each selects it")
    parser.option("--pruning", "aic|none", "guard against overfitting (aic); none is plain CBA")
    parser.option("--min-support", "S", "least fraction of rows (0.01)", number)
    parser.option("--min-confidence", "C", "least confidence (0.5)", number)
    _add_binning(parser, "mdl")
    _add_common(parser, "text|json")
    return parser


def _predict() -> Parser:
    description = "Write each row's prediction, its confidence and the strongest rule."
    parser = Parser("predict", description, ["-t arff/iris.arff --model model.json"])
    parser.option("--model", "MODEL.json", "a model saved by classify", required=True)
    parser.option("--keep", "COL,COL", "columns to carry to the output (the id)", action="append")
    parser.switch("--all-rules", "also list all the rules that counted")
    _add_common(parser, "csv|json")
    return parser


def _describe() -> Parser:
    description = "Show how the data is read, its commonest items, and how many items are large."
    parser = Parser("describe", description, ["-t arff/letters.basket"])
    _add_common(parser, "text")
    return parser


def _discretize() -> Parser:
    examples = ["-t arff/iris.arff --discretize mdl -o binned.arff"]
    parser = Parser("discretize", "Bin the numeric columns and write the table as ARFF.", examples)
    parser.option("--weka", "3.6|3.8", "the version whose labels to match (3.6)")
    _add_binning(parser, "width")
    _add_common(parser, "arff")
    return parser


def _add_support(parser: Parser, default: str = "") -> None:
    parser.option("--min-support", "S", f"least fraction of rows{default}", number)
    parser.option("--min-count", "K", "least number of rows, instead", int)


def _add_constraints(parser: Parser) -> None:
    for flag, help in (
        ("--target", "the consequence: an item, or any label of a column"),
        ("--require", "an item that every premise has"),
        ("--exclude", "an item or column that no premise has"),
    ):
        parser.option(flag, "X", f"{help}; repeatable", action="append")


def _add_holdout(parser: Parser) -> None:
    parser.option(
        "--holdout", "FRACTION", "keep these rows aside, and check the rules on them", number
    )
    parser.option("--seed", "K", "seed of that split (1)", int)
    further = ", ".join(get_args(FurtherMeasure))
    parser.option("--measures", "NAME,NAME", f"also show any of {further}")


def _add_zero(parser: Parser) -> None:
    parser.switch("-Z --zero-as-missing", "a column's first label is no item")


def _add_binning(parser: Parser, method: str, bins: int = DEFAULT_BINS) -> None:
    parser.section("numeric columns and the class")
    parser.option("--discretize", "width|frequency|mdl", f"how to choose bins ({method})")
    parser.option("--bins", "K", f"number of bins, except with mdl ({bins})", int)
    parser.option(
        "--cuts", "COL=17,64", "a column's own cuts; or COL=child,17,adult", action="append"
    )
    parser.option(
        "-c --class-column", "COLUMN", "the class: a name, a number from 1, first or last"
    )


def _add_mining(parser: Parser, formats: str) -> None:
    _add_zero(parser)
    _add_binning(parser, "width")
    _add_common(parser, formats)
    parser.option("--cluster", "local|ADDRESS", "count on Dask: a new local cluster, or yours")


def _add_common(parser: Parser, formats: str) -> None:
    parser.section("input")
    parser.option(
        "-t --data",
        "FILE",
        "ARFF, CSV, a workbook, Parquet or baskets; a folder or glob; - for stdin",
    )
    parser.option("--layout", "LAYOUT", "table, baskets, pairs or onehot (by the first rows)")
    parser.option(
        "--basket", "COL,COL", "in a log, the columns that name a basket", action="append"
    )
    parser.option("--item", "COL", "the column that holds the items", action="append")
    parser.switch("--header", "the first row names the columns", argparse.BooleanOptionalAction)
    parser.option("--sheet", "NAME", "the sheet of a workbook")
    parser.option("--ignore", "COL,COL", "columns or items to leave out; also 1-6", action="append")
    parser.option("--nominal", "COL,COL", "columns to take as labels, as written", action="append")
    parser.option(
        "--where", "CONDITION", "keep such rows, as in 'Quantity>0'; repeatable", action="append"
    )
    parser.option("--missing", "WORD,WORD", "the words for a missing value", action="append")
    parser.option("--decimal", ".|,", "the decimal mark (by the numbers)")
    parser.switch("--as-is", "guess nothing; keep ids, totals and spellings")
    parser.option("--encoding", "NAME", "the text's encoding (utf-8)")
    parser.section("output and limits")
    parser.option("--format", formats, "by default as -o's suffix says", choices=formats.split("|"))
    parser.set_defaults(formats=formats.split("|"))
    parser.option("-o --output", "FILE", "write here; the file is replaced only on success")
    if formats == _RULE_FORMATS:
        parser.option("--plot", "graph|scatter|matrix", "the picture, for png, svg and pdf (graph)")
        parser.option("--save", "RULES.json", "save the rules, for evaluate and recommend")
    parser.option("--max-memory", "SIZE", "memory budget, such as 2G (60%% of the machine's)")
    parser.option("--threads", "K", "threads to use (all cores)", int)


COMMANDS = {
    "": _main,
    "describe": _describe,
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

"""The table of commands, and their arguments. Each option of `options.py` is a flag with dashes."""

import argparse
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import pairwise
from typing import Any, NamedTuple, NoReturn

from wekapriori import __version__, options
from wekapriori.base.errors import InputError, either, shown, unknown_name
from wekapriori.base.keywords import Keyword, Options
from wekapriori.base.names import as_list

_APRIORI, FPGROWTH = "weka.associations.Apriori", "weka.associations.FPGrowth"
_ALGORITHMS = {"apriori": "", "fpgrowth": FPGROWTH}
# What Weka's jobs and our own commands call much the same thing
_COUNTERPARTS = {
    "min_support": "lower_bound",
    "min_confidence": "min_metric",
    "lower_bound": "min_support",
    "min_metric": "min_confidence",
    "num_rules": "top",
    "top": "num_rules",
}
_RULE_FORMATS = "text csv json html xlsx parquet png svg pdf"


class Command(NamedTuple):
    handler: str  # its function in `handlers`, which is imported only when a command runs
    summary: str
    groups: tuple[type[Options], ...]  # the handler gets the first
    formats: str  # none for a command that needs no data and writes no result
    examples: Sequence[str]

    @property
    def keywords(self) -> dict[str, Keyword]:
        groups: list[type[Options]] = [*self.groups, *[options.CommandOptions] * bool(self.formats)]
        every = (keyword for group in groups for keyword in group.keywords.values())
        return {keyword.name: keyword for keyword in every if not keyword.option.is_python_only}


COMMANDS = {
    "": Command(
        "apriori",
        "Weka's Apriori: lower the support until N rules are found, and print Weka's report",
        (options.AprioriOptions, options.RuleOutputOptions, options.ClusterOptions),
        _RULE_FORMATS,
        ["-t arff/contact-lenses.arff -N 10 -C 0.9", "-t arff/iris.arff -A --discretize mdl"],
    ),
    "explore": Command(
        "explore",
        "open a page like Weka's Explorer in the browser; it needs the extra 'app'",
        (options.ExploreOptions,),
        "",
        ["", "arff/contact-lenses.arff --port 8000 --no-browser"],
    ),
    "describe": Command(
        "describe",
        "show how a file is read, and what is in it; run this first",
        (options.LoadOptions,),
        "text",
        ["arff/letters.basket"],
    ),
    "itemsets": Command(
        "itemsets",
        "list all, closed or maximal itemsets at a fixed support",
        (options.ItemsetOptions, options.ClusterOptions),
        "text csv json xlsx parquet",
        ["arff/letters.basket --min-count 2 --kind closed"],
    ),
    "rules": Command(
        "rules",
        "list the rules at a fixed support, with targets and filters",
        (options.RuleOptions, options.RuleOutputOptions, options.ClusterOptions),
        _RULE_FORMATS,
        [
            "arff/letters.basket --min-support 0.2 --min-confidence 0.7 --top 5 --by lift",
            "arff/contact-lenses.arff --min-count 3 --target contact-lenses --non-redundant",
        ],
    ),
    "best": Command(
        "best",
        "pick a few rules worth reading, with no thresholds to guess",
        (options.BestOptions, options.RuleOutputOptions),
        _RULE_FORMATS,
        ["arff/iris.arff --target class --holdout 0.3", "arff/iris.arff -o rules.html"],
    ),
    "evaluate": Command(
        "evaluate",
        "count saved rules on other data, and test each change in confidence",
        (options.EvaluateOptions, options.RuleOutputOptions),
        _RULE_FORMATS,
        ["april.csv --rules march.json"],
    ),
    "recommend": Command(
        "recommend",
        "suggest items for each basket, with the rule behind each",
        (options.RecommendOptions,),
        "csv json",
        ["arff/till.csv --per-item --save rules.json", "carts.csv --rules rules.json -N 3"],
    ),
    "classify": Command(
        "classify",
        "train a rule classifier, and measure its accuracy",
        (options.ClassifyOptions,),
        "text json",
        ["arff/iris.arff --save model.json", "train.csv -c outcome --test test.csv"],
    ),
    "predict": Command(
        "predict",
        "apply a saved classifier to each row",
        (options.PredictOptions,),
        "csv json",
        ["arff/iris.arff --model model.json"],
    ),
    "explain": Command(
        "explain",
        "show the steps of Apriori or FP-growth on a small input, as exercises ask for them",
        (options.ExplainOptions,),
        "text",
        ["arff/letters.basket --min-count 2"],
    ),
    "discretize": Command(
        "discretize",
        "bin the numeric columns, and write the table as ARFF",
        (options.VersionOptions,),
        "arff",
        ["arff/iris.arff --discretize mdl -o binned.arff"],
    ),
    FPGROWTH: Command(
        "fpgrowth",
        "print FPGrowth's report; a bound or step above 1 is a number of rows",
        (options.FPGrowthOptions,),
        "text",
        ["-t arff/letters.basket -N 5 -C 0.7"],
    ),
}


def parse(arguments: Sequence[str]) -> tuple[str, dict[str, Any]]:
    """The command ("" for the main job) and the options that were given."""
    name, rest = _command_in(list(arguments))
    if name not in COMMANDS:
        raise unknown_name("command", name, [name for name in COMMANDS if name])
    return name, _Parser(name).options_of(rest)


def with_flags(message: str, command: str) -> str:
    """A message of the library, with this command's flags in place of its keywords.

    >>> with_flags("try `lower_bound`, `layout='pairs'` or `milk`", "")
    'try -M, --layout pairs or `milk`'
    """

    def as_flag(mention: re.Match[str]) -> str:
        name, value = mention[1], mention[2] or "True"
        of_commands = (each.keywords for each in (COMMANDS[command], *COMMANDS.values()))
        if not (keyword := next((each[name] for each in of_commands if name in each), None)):
            return mention[0]
        flag = flags_of(keyword)[0]
        if value in ("True", "False"):
            return flag if value == "True" else f"--no-{flag[2:]}"
        import shlex

        return f"{flag} {shlex.quote(value[1:-1] if value[0] in _QUOTES else value)}"

    return re.sub(r"`([a-z_]+)(?:=([^`]+))?`", as_flag, message)


def command_line(command: str, file: str, given: Mapping[str, Any]) -> str:
    """The command that gives these options.

    >>> print(command_line("rules", "a b.csv", {"min_count": 2, "where": ["n>0"], "as_is": True}))
    wekapriori rules -t 'a b.csv' --min-count 2 --where 'n>0' --as-is
    """
    import shlex

    words = ["wekapriori", *filter(None, [command]), "-t", file]
    for name, value in given.items():
        keyword = COMMANDS[command].keywords[name]
        flag = flags_of(keyword)[0]
        if isinstance(value, bool):
            words += [flag] if value else [f"--no-{flag[2:]}"] * (keyword.default is None)
        else:
            words += [word for each in as_list(value) for word in (flag, str(each))]
    return shlex.join(words)


_QUOTES = "'\""


def _command_in(arguments: list[str]) -> tuple[str, list[str]]:
    """A command comes first. A Weka class may stand anywhere, as in a pasted option string."""
    arguments = list(_unquoted(arguments))
    if arguments and arguments[0].isalpha():
        return _ALGORITHMS.get(arguments[0].lower(), arguments[0]), arguments[1:]
    classes = list(filter(re.compile(r"weka\.associations\.[\w.]+").fullmatch, arguments))
    if others := [name for name in classes if name not in (_APRIORI, FPGROWTH)]:
        raise InputError(f"of Weka's associators we have Apriori and FPGrowth, but not {others[0]}")
    return FPGROWTH * (FPGROWTH in classes), [word for word in arguments if word not in classes]


def _unquoted(arguments: list[str]) -> Iterator[str]:
    """A whole option string in quotes becomes its words, unless it is the value of a flag."""
    for before, argument in pairwise(["", *arguments]):
        is_string = re.match(r"\s*(?:weka\.associations\.\w+|-[A-Za-z])\s+\S", argument)
        if is_string and not any(_takes_a_value(before, command) for command in COMMANDS.values()):
            yield from _unquoted(argument.split())
        else:
            yield re.sub("^[\u2013\u2212](?=[A-Za-z]$)", "-", argument)  # as slides print -C


def _takes_a_value(flag: str, command: Command) -> bool:
    with_values = (each for each in command.keywords.values() if each.value_type is not bool)
    return flag in ("-t", "--data") or any(flag in flags_of(each) for each in with_values)


def _advice(word: str, name: str) -> str:
    """What to give a command instead of an option that it does not have."""
    import difflib

    flag, own = word.partition("=")[0], COMMANDS[name].keywords
    fields = options.FPGROWTH_FIELDS if name == FPGROWTH else options.APRIORI_FIELDS
    meant = [key for key, field in fields.items() if field.lower() == flag.lstrip("-").lower()]
    homes = {
        other: keyword.name
        for other, command in COMMANDS.items()
        for keyword in command.keywords.values()
        if flag in flags_of(keyword)
    }
    meant += homes.values()
    alike = [key for key in (*meant, *map(_COUNTERPARTS.get, meant)) if key and key in own]
    others = [other or "the main job" for other in homes if other != FPGROWTH]
    others = ["the command rules"] if "rules" in others else others
    if alike:
        or_another = f", or use {either(*others)}" * bool(others)
        return f"; give {flags_of(own[alike[0]])[0]} here{or_another}"
    if others:
        return f"; it is an option of {either(*others)}"
    nearest = difflib.get_close_matches(flag, [_long_flag(each) for each in own.values()], 1, 0.7)
    return "".join(f"; the nearest is {each}" for each in nearest)


def flags_of(keyword: Keyword) -> list[str]:
    return list(dict.fromkeys([*keyword.option.flag.split(), _long_flag(keyword)]))


def _long_flag(keyword: Keyword) -> str:
    return f"--{keyword.name.replace('_', '-')}"


def number(text: str) -> float:
    if text.endswith("%"):
        raise argparse.ArgumentTypeError(f"for {text} write {float(text[:-1]) / 100:g}")
    return float(text)


class _Parser(argparse.ArgumentParser):
    """Reads a command's arguments as Weka does, and fails in one line."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._command, program = COMMANDS[name], f"wekapriori {name}".strip()
        description = self._command.summary[0].upper() + self._command.summary[1:] + "."
        if not name:
            further = (f"\n  {key:<10}  {each.summary}" for key, each in COMMANDS.items() if key)
            description += "\n\nfurther commands, each with its own --help:" + "".join(further)
        examples = "".join(f"\n  {program} {each}" for each in self._command.examples)
        formatter = partial(argparse.RawDescriptionHelpFormatter, max_help_position=34, width=100)
        super().__init__(
            program,
            usage="%(prog)s [-t] FILE [options]",
            description=description,
            epilog=f"examples:{examples}",
            formatter_class=formatter,
            argument_default=argparse.SUPPRESS,
            allow_abbrev=False,
        )
        self.add_argument("--version", action="version", version=f"wekapriori {__version__}")
        self.add_argument(
            "-t", "--data", metavar="FILE", help="a file, folder or glob; - for stdin"
        )
        self._long_name = {"-t": "--data", "--data": "--data"}  # of each flag that takes a value
        section = cache(self.add_argument_group)
        for keyword in self._command.keywords.values():
            flags, details = flags_of(keyword), self._details(keyword)
            section(keyword.section).add_argument(*flags, dest=keyword.name, **details)
            if "type" in details:
                self._long_name |= dict.fromkeys(flags, _long_flag(keyword))

    def _details(self, keyword: Keyword) -> dict[str, Any]:
        option, kind = keyword.option, keyword.value_type
        help = option.help.replace("%", "%%") + f" ({keyword.default})" * bool(keyword.default)
        if kind is bool:
            is_switch = keyword.default is False
            action = "store_true" if is_switch else argparse.BooleanOptionalAction
            return {"help": help, "action": action}
        formats = self._command.formats.split() if keyword.name == "format" else None
        return {
            "help": help,
            "type": number if kind is float else kind,
            "metavar": option.metavar or "|".join(formats or keyword.choices),
            "action": "store" if option.repeated == "last" else "append",
            "choices": formats,
        }

    def options_of(self, arguments: Sequence[str]) -> dict[str, Any]:
        parsed, rest = self.parse_known_args(list(self._with_values_attached(arguments)))
        given = {name: "--" if value == [] else value for name, value in vars(parsed).items()}
        if unknown := [word for word in rest if word.startswith("-") and word != "-"]:
            self.error(f"unknown option {shown(unknown[0])}{_advice(unknown[0], self._name)}")
        if "data" not in given and (rest or self._command.formats):
            given["data"] = rest.pop(0) if rest else self.error("name the data with -t FILE")
        if rest:
            self.error(f"unexpected {shown(rest[0])}; quote a value that holds blanks or *")
        for name, keyword in self._command.keywords.items():
            if name in given and keyword.option.repeated == "commas":
                given[name] = ",".join(given[name])
        return given

    def _with_values_attached(self, arguments: Sequence[str]) -> Iterator[str]:
        """As in Weka, whatever follows a flag is its value, even if it starts with a dash."""
        rest = iter(arguments)
        for argument in rest:
            value = next(rest, None) if argument in self._long_name else None
            if value is not None and value.startswith("-") and value not in self._long_name:
                yield f"{self._long_name[argument]}={value}"
            else:
                yield from [argument] if value is None else [argument, value]

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message.removeprefix('argument ')}; see {self.prog} --help")

"""Read a command's arguments as Weka does, and fail in one line."""

import argparse
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NoReturn

from wekapriori.base.errors import InputError, shown


class Parser(argparse.ArgumentParser):
    def __init__(
        self, command: str, description: str, examples: Sequence[str], weka_class: str | None = None
    ) -> None:
        name = f"wekapriori {command}".strip()
        super().__init__(
            name,
            usage="%(prog)s -t FILE [options]",
            description=description,
            epilog="examples:\n" + "\n".join(f"  {name} {example}" for example in examples),
            formatter_class=partial(
                argparse.RawDescriptionHelpFormatter, max_help_position=34, width=100
            ),
            argument_default=argparse.SUPPRESS,
            allow_abbrev=False,
        )
        self.weka_class = weka_class  # may stand anywhere, as in a pasted option string
        self._long_name: dict[str, str] = {}  # of each flag that takes a value
        self.flags: dict[str, str] = {}  # by keyword
        self._group = self.add_argument_group("options of this command")

    def section(self, title: str) -> None:
        self._group = self.add_argument_group(title)

    def option(
        self, flags: str, metavar: str, help: str, kind: Callable[[str], Any] = str, **more: Any
    ) -> None:
        keyword = self._add(flags, metavar=metavar, type=kind, help=help, **more)
        self._long_name |= dict.fromkeys(flags.split(), f"--{keyword.replace('_', '-')}")

    def switch(self, flags: str, help: str, action: Any = "store_true") -> None:
        self._add(flags, action=action, help=help)

    def _add(self, flags: str, **details: Any) -> str:
        keyword = self._group.add_argument(*flags.split(), **details).dest
        self.flags[keyword] = flags.split()[0]
        return keyword

    def options_of(self, arguments: Sequence[str]) -> dict[str, Any]:
        """As in Weka, whatever follows a flag is its value, even if it starts with a dash."""
        joined, rest = [], iter(arguments)
        for argument in rest:
            if argument == self.weka_class:
                continue
            value = next(rest, None) if argument in self._long_name else None
            if value is not None and value.startswith("-") and value not in self._long_name:
                joined.append(f"{self._long_name[argument]}={value}")
            else:
                joined += [argument] if value is None else [argument, value]
        options, unknown = self.parse_known_args(joined)
        if unknown and unknown[0].startswith("-"):
            self.error(f"unknown option {shown(unknown[0])}")
        if "data" not in options:
            self.error(f"name the data with -t {unknown[0] if unknown else 'FILE'}")
        if unknown:
            self.error(f"unexpected {shown(unknown[0])}; quote a value that holds blanks or *")
        return {name: "--" if value == [] else value for name, value in vars(options).items()}

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message.removeprefix('argument ')}; see {self.prog} --help")

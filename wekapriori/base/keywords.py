"""Options that are declared once, and serve as keywords, as flags and as their help.

A group of options is a class whose fields are written like those of a dataclass. Type checkers and
editors take it for one, but no code is generated, so that a command starts sooner.

>>> from typing import Annotated
>>> class Greeting(Options):
...     times: Annotated[int, Option("how often")] = 2
>>> @takes(Greeting)
... def greet(name: str, options: Greeting) -> str:
...     return name * options.times
>>> greet("ab"), greet("ab", times=1), inspect.signature(greet)
('abab', 'ab', <Signature (name: str, *, times: int = 2) -> str>)
"""

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import Field, field
from functools import partial, wraps
from types import NoneType, UnionType
from typing import (
    Any,
    ClassVar,
    Concatenate,
    Literal,
    NamedTuple,
    ParamSpec,
    Self,
    TypeVar,
    Union,
    dataclass_transform,
    get_args,
    get_origin,
)

from wekapriori.base.errors import InputError, check_choice, check_fraction, check_whole


class Option(NamedTuple):
    """What a field says besides its type and default. Literals and whole numbers are checked."""

    help: str
    metavar: str = ""  # stands for the value in the command line's help
    flag: str = ""  # further flags, such as Weka's; messages use the first
    least: float = 1  # of a whole number
    is_fraction: bool = False
    repeated: Literal["last", "list", "commas"] = "last"  # what a repeated flag gives
    is_python_only: bool = False


class Keyword(NamedTuple):
    name: str
    annotation: Any
    option: Option
    default: Any
    is_positional: bool
    section: str

    @property
    def types(self) -> tuple[Any, ...]:
        is_union = get_origin(self.annotation) in (Union, UnionType)
        return get_args(self.annotation) if is_union else (self.annotation,)

    @property
    def choices(self) -> list[str]:
        literals = (kind for kind in self.types if get_origin(kind) is Literal)
        return [str(choice) for literal in literals for choice in get_args(literal)]

    @property
    def value_type(self) -> Any:
        """The one type that it has besides None; str if it has several."""
        first, *others = (kind for kind in self.types if kind is not NoneType)
        return first if first in (bool, int, float) and not others else str

    def check(self, value: Any) -> None:
        if self.choices:
            check_choice(self.name, str(value), self.choices)
        elif self.value_type is int:
            check_whole(self.name, value, self.option.least)
        elif self.option.is_fraction:
            check_fraction(self.name, value)
        elif self.value_type is float and math.isnan(value):
            raise InputError(f"`{self.name}` must be a number, not nan")


@dataclass_transform(kw_only_default=True, frozen_default=True, field_specifiers=(field,))
class Options:
    """An instance holds the values that were given, and its class holds the defaults."""

    keywords: ClassVar[dict[str, Keyword]] = {}  # those of the class itself come first

    def __init_subclass__(cls, section: str = "options of this command") -> None:
        cls.keywords = {}
        for name, annotation in inspect.get_annotations(cls).items():
            default = vars(cls)[name]
            if is_positional := isinstance(default, Field):
                setattr(cls, name, default := default.default)
            kind, option = get_args(annotation)
            cls.keywords[name] = Keyword(name, kind, option, default, is_positional, section)
        for base in cls.__bases__:
            for name, keyword in getattr(base, "keywords", {}).items():
                cls.keywords.setdefault(name, keyword)

    def __init__(self, **given: Any) -> None:
        for name, value in given.items():
            if value is not None:
                self.keywords[name].check(value)
            if value is not None or NoneType in self.keywords[name].types:
                vars(self)[name] = value
        self.check()

    @classmethod
    def among(cls, values: Mapping[str, Any]) -> Self:
        """From those of the values that belong to this group."""
        return cls(**{name: value for name, value in values.items() if name in cls.keywords})

    def check(self) -> None:
        """Refuse values that do not go together."""

    def given(self, group: "type[Options] | None" = None) -> dict[str, Any]:
        """The values that were given, or those of them that belong to a group."""
        return {
            name: value for name, value in vars(self).items() if name in (group or self).keywords
        }

    def replace(self, **changes: Any) -> Self:
        return type(self)(**vars(self) | changes)


Given = ParamSpec("Given")
Group = TypeVar("Group", bound=Options)
Owner = TypeVar("Owner")
Result = TypeVar("Result")


def takes(
    group: Callable[Given, Group],
) -> Callable[[Callable[[Any, Group], Result]], Callable[Concatenate[Any, Given], Result]]:
    """Turn `function(data, options)` into a public function that has each option as a keyword."""
    return partial(_with_keywords, group)


def method_takes(
    group: Callable[Given, Group],
) -> Callable[
    [Callable[[Owner, Any, Group], Result]], Callable[Concatenate[Owner, Any, Given], Result]
]:
    """`takes`, for `method(self, data, options)`."""
    return partial(_with_keywords, group)


def _with_keywords(group: Any, function: Callable[..., Any]) -> Any:
    declared = inspect.signature(function)
    *leading, _ = declared.parameters.values()
    parameters = sorted(map(_parameter, group.keywords.values()), key=lambda each: each.kind)
    signature = declared.replace(parameters=[*leading, *parameters])

    @wraps(function)
    def public(*arguments: Any, **keywords: Any) -> Any:
        given = signature.bind(*arguments, **keywords).arguments
        return function(*[given.pop(parameter.name) for parameter in leading], group(**given))

    entries = (f"{each.name}\n    {group.keywords[each.name].option.help}" for each in parameters)
    summary = inspect.cleandoc(function.__doc__ or "")
    public.__doc__ = "\n".join([summary, "", "Parameters", "----------", *entries])
    public.__annotations__ = {each.name: each.annotation for each in signature.parameters.values()}
    public.__annotations__["return"] = signature.return_annotation
    vars(public)["__signature__"] = signature
    return public


def _parameter(keyword: Keyword) -> inspect.Parameter:
    kinds = inspect.Parameter
    kind = kinds.POSITIONAL_OR_KEYWORD if keyword.is_positional else kinds.KEYWORD_ONLY
    return inspect.Parameter(
        keyword.name, kind, default=keyword.default, annotation=keyword.annotation
    )

"""The declarations before @data."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import arff

from wekapriori.base.errors import InputError, LineError, shown
from wekapriori.read.arff.tokens import line_tokens, unquoted
from wekapriori.read.request import MAX_COLUMNS
from wekapriori.read.text.chunks import Chunk

_STRICT_TYPES = {"numeric": "real", "integer": "real", "date": "string"}
_DEFAULT_DATE_PATTERN = "yyyy-MM-dd'T'HH:mm:ss"


class Declaration(NamedTuple):
    name: str
    kind: str  # nominal, numeric, string or date
    line: int
    labels: tuple[str, ...] = ()
    date_pattern: str = ""


class Header(NamedTuple):
    relation: str
    declarations: list[Declaration]


def read_header(chunks: Iterator[Chunk]) -> tuple[Header, Iterator[Chunk]]:
    """The header, and the chunks that follow it."""
    relation, attributes = "data", dict[int, list[str]]()
    for chunk in chunks:
        offset = 0
        for number, line in enumerate(chunk.text.split("\n"), chunk.first_line):
            tokens = line_tokens(line)
            keyword = tokens[0].lower() if tokens else ""
            if keyword == "@data":
                rest = chunk.after(offset + line.index(tokens[0]) + len(keyword))
                return Header(relation, _declarations(attributes)), chain([rest], chunks)
            Chunk(" ".join(tokens), number).encoded()
            if keyword == "@relation":
                relation = " ".join(map(unquoted, tokens[1:])) or relation
            elif keyword == "@attribute":
                attributes[number] = _checked(number, tokens[1:], len(attributes))
            elif tokens:
                problem = f"expected @relation, @attribute or @data, not {shown(tokens[0])}"
                raise LineError(number, f"{problem}; a comment starts with %")
            offset += len(line) + 1
    raise InputError("there is no @data line, and so no data")


def _checked(line: int, tokens: list[str], n_before: int) -> list[str]:
    """An attribute's name, its type and what belongs to that."""
    if n_before == MAX_COLUMNS:
        raise LineError(line, f"the attributes pass the limit of {MAX_COLUMNS:,}")
    if len(tokens) < 2:
        raise LineError(line, "an attribute needs a name and a type")
    name = shown(unquoted(tokens[0]))
    kind = "{" if tokens[1] == "{" else unquoted(tokens[1]).lower()
    if kind == "relational":
        raise LineError(line, f"{name} is relational, which cannot be mined; flatten it in Weka")
    if kind != "{":
        return [tokens[0], kind if kind.isalpha() else tokens[1], *tokens[2:]]
    if "}" not in tokens or "}" in tokens[tokens.index("}") + 1 :] or "{" in tokens[2:]:
        raise LineError(line, f"the labels of {name} must stand in one pair of braces, on one line")
    return tokens[: tokens.index("}") + 1]


def _declarations(attributes: dict[int, list[str]]) -> list[Declaration]:
    """Have liac-arff parse the attributes, restated in the strict form that it reads right.

    It mistakes quotes and escapes in names, so each name and label goes in as a number.
    """
    if not attributes:
        raise InputError("there are no attributes")
    number: dict[str, int] = {}

    def stand_in(token: str) -> str:
        return str(number.setdefault(unquoted(token), len(number)))

    def strict(tokens: list[str]) -> str:
        kind = tokens[1].lower()
        if kind == "{":
            kind = "{" + ",".join(["-", *map(stand_in, tokens[2:-1])]) + "}"  # never an empty list
        return f"@attribute {stand_in(tokens[0])} {_STRICT_TYPES.get(kind, kind)}"

    lines = list(attributes)
    try:
        parsed = arff.load(["@relation r", *map(strict, attributes.values()), "@data"])
    except arff.ArffException as error:
        line = lines[error.line - 2]
        name, kind = (shown(unquoted(token)) for token in attributes[line][:2])
        if isinstance(error, arff.BadAttributeName):
            raise LineError(line, f"the attribute {name} is declared twice; rename one") from None
        raise LineError(
            line,
            f"{name} has the unknown type {kind}; use {{labels}}, numeric, string or date, "
            "and quote a name that holds blanks",
        ) from None

    words, declarations = list(number), []
    for line, (name_number, parsed_type) in zip(lines, parsed["attributes"]):
        name, (_, kind, *rest) = words[int(name_number)], attributes[line]
        if isinstance(parsed_type, list):
            labels = tuple(words[int(label)] for label in parsed_type[1:])
            if len(set(labels)) < len(labels):
                repeated = shown(Counter(labels).most_common(1)[0][0])
                raise LineError(line, f"{shown(name)} declares the label {repeated} twice")
            declarations.append(Declaration(name, "nominal", line, labels))
        elif kind.lower() == "date":
            pattern = unquoted(rest[0]) if rest else _DEFAULT_DATE_PATTERN
            declarations.append(Declaration(name, "date", line, date_pattern=pattern))
        else:
            kind = "string" if parsed_type == "STRING" else "numeric"
            declarations.append(Declaration(name, kind, line))
    return declarations

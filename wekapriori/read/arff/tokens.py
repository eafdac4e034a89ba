"""Weka's token rules. Blanks and commas only separate, braces stand alone, % starts a comment."""

import re

import numpy as np

from wekapriori.read.text.chunks import Chunk
from wekapriori.read.text.fields import Fields, inside_quotes, split_on_runs

_WORD = r"""[{}]|[^\x00-\x20,'"{}%]++"""
_QUOTED = r"""'(?:[^'\\]++|\\.)*+'@|"(?:[^"\\]++|\\.)*+"@"""
_WHOLE_TOKEN = re.compile(f"{_WORD}|{_QUOTED.replace('@', '')}")
_TOKEN = re.compile(f"{_WORD}|{_QUOTED.replace('@', '?')}|%.*")  # a line's end closes a quote too
_ESCAPED = dict(zip("abfnrtv", "\a\b\f\n\r\t\v"))


def line_tokens(line: str) -> list[str]:
    """The tokens of one line, quotes and all.

    >>> line_tokens("a,, 'b c'{1} % note")
    ['a', "'b c'", '{', '1', '}']
    """
    tokens: list[str] = _TOKEN.findall(line)
    return tokens[:-1] if tokens and tokens[-1][0] == "%" else tokens


def unquoted(token: str) -> str:
    r"""
    >>> unquoted(r"'baker\'s \101'"), unquoted(r"a\n")
    ("baker's A", 'a\\n')
    """
    if token[0] not in "'\"":
        return token
    inner = token[1:-1] if _WHOLE_TOKEN.fullmatch(token) else token[1:]
    return re.sub(r"\\([0-3][0-7]{2}|[0-7]{1,2}|.)", _unescaped, inner) if "\\" in inner else inner


def _unescaped(match: re.Match[str]) -> str:
    code = match[1]
    return chr(int(code, 8)) if code[0] in "01234567" else _ESCAPED.get(code, code)


def tokens(chunk: Chunk) -> Fields:
    """The tokens of every line that has some."""
    if "%" in chunk.text:
        chunk = chunk._replace(text=re.sub(r"\n[ \t]*%.*", "\n", "\n" + chunk.text)[1:])
    fields = _in_bulk(chunk) or _line_by_line(chunk)
    return fields.where(fields.lengths > 0)


def _line_by_line(chunk: Chunk) -> Fields:
    rows = [line_tokens(line) for line in chunk.text.split("\n")]
    if not chunk.text.isascii():  # only comments may hold undecodable bytes
        Chunk("\n".join(map(" ".join, rows)), chunk.first_line).encoded()
    return Fields.of_rows(rows, range(chunk.first_line, chunk.first_line + len(rows)))


def _in_bulk(chunk: Chunk) -> Fields | None:
    """Split as though there were no comments and one kind of quote; None if that proves wrong."""
    try:
        raw = chunk.text.encode()
    except UnicodeEncodeError:
        return None
    byte = np.frombuffer(raw, np.uint8)
    in_word = (byte > ord(" ")) & (byte != ord(","))
    is_brace = (byte == ord("{")) | (byte == ord("}")) if b"{" in raw or b"}" in raw else None
    if is_brace is not None:
        in_word &= ~is_brace

    quotes = sorted((quote for quote in (b"'", b'"') if quote in raw), key=raw.index)
    if quotes:
        plain = raw
        if b"\\" in raw:
            plain = raw.replace(b"\\\\", b"__").replace(b"\\" + quotes[0], b"__")
        is_quoted = inside_quotes(np.frombuffer(plain, np.uint8) == ord(quotes[0]))
        in_word |= is_quoted
        if is_brace is not None:
            is_brace &= ~is_quoted
        if (is_quoted & (byte == ord("\n"))).any():
            return None

    fields = split_on_runs(raw, chunk.first_line, in_word, is_brace)
    is_proven = not (quotes or b"%" in raw) or all(map(_WHOLE_TOKEN.fullmatch, fields.texts))
    return fields if is_proven else None

"""Baskets, one to a line."""

import re
from collections.abc import Iterator

import numpy as np

from wekapriori.base import budget, threads
from wekapriori.base.arrays import Array, ranges
from wekapriori.base.data import Baskets
from wekapriori.read import delimited
from wekapriori.read.fields import Fields, split_on_runs
from wekapriori.read.layouts import BasketBuilder
from wekapriori.read.settings import Settings
from wekapriori.read.text import Chunk


def read_baskets(chunks: Iterator[Chunk], settings: Settings) -> Baskets:
    builder = BasketBuilder(settings.ignored_items())
    held, memory = [], budget.Hold("text")
    for chunk in chunks:  # the only separator may stand in the last line
        held.append(chunk)
        memory.grow(len(chunk.text))
    separator = _separator(held)

    def read_chunk(chunk: Chunk) -> tuple[list[str], Array, Array, int]:
        fields = delimited.split(chunk, separator) if separator else _words(chunk)
        rows, entries = ranges(fields.starts, fields.lengths)
        return fields.texts, rows, fields.codes.take(entries), len(fields.starts)

    whole = delimited.whole_records(iter(held), separator) if separator else held
    for part in threads.in_parallel(read_chunk, whole):
        builder.add(*part)
    return builder.baskets()


def _separator(chunks: list[Chunk]) -> str | None:
    """Of the separators that the file has, the one that parts items on the most lines."""
    present = [s for s in delimited.SEPARATORS if any(s in chunk.text for chunk in chunks)]
    if len(present) < 2:
        return present[0] if present else None
    n_lines = dict.fromkeys(present, 0)
    for chunk in chunks:
        text = re.sub(r'"[^"\n]*"', "_", chunk.text)
        for separator in present:
            n_lines[separator] += len(re.findall(f"{separator}.*", text))
    return max(present, key=n_lines.__getitem__)


def _words(chunk: Chunk) -> Fields:
    raw = chunk.encoded()
    fields = split_on_runs(raw, chunk.first_line, np.frombuffer(raw, np.uint8) > ord(" "))
    return fields.where(fields.lengths > 0)

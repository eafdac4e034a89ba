"""ARFF, as Weka reads it: `tokens` splits the text, `header` and `rows` give it meaning."""

from collections.abc import Iterator

from wekapriori.base.data import Table
from wekapriori.read.arff.header import read_header
from wekapriori.read.arff.rows import read_rows
from wekapriori.read.text.chunks import Chunk


def read_arff(chunks: Iterator[Chunk]) -> Table:
    return read_rows(*read_header(chunks))

"""What may be so but is too unsure to act on. The notice names it, with the option that says so."""

from collections.abc import Iterator

from wekapriori.base.errors import shown
from wekapriori.base.schema import Schema
from wekapriori.read.guess.counts import may_count_the_rest
from wekapriori.read.guess.customers import CUSTOMER
from wekapriori.read.guess.evidence import Evidence, Profile

_CODES_FOR_MISSING = (-9, -99, -999, -9999)


def hints(evidence: Evidence, schema: Schema) -> Iterator[str]:
    options, is_table = evidence.options, schema.layout == "table"
    if evidence.request.like or options.as_is or schema.is_declared:
        return
    may_count = not (options.count_column or schema.count_column or schema.layout == "log")
    if may_count and (column := may_count_the_rest(evidence, is_table)):
        name = column.title
        yield f"if {shown(name)} counts each row's cases, give `count_column={name!r}`"
    if not is_table:
        return
    types = {column.name: column.type for column in schema.columns if column.role == "mined"}
    mined = [column for column in evidence.columns if column.title in types]
    if options.customer is None and (column := next(filter(_names_people, mined), None)):
        name = column.title
        yield f"{shown(name)} recurs; if it says whose row it is, give `customer={name!r}`"
    numeric = (column for column in mined if types[column.title] == "number")
    if options.missing is None and (code := next(filter(None, map(_code_for_missing, numeric)), 0)):
        yield f"if {code} stands for no answer, give `missing='{code}'`"


def _names_people(column: Profile) -> bool:
    is_named = column.words == "id" or CUSTOMER.fullmatch(column.words)
    return bool(is_named) and max(column.n_rows / 50, 9) < column.n_distinct < 0.7 * column.n_filled


def _code_for_missing(column: Profile) -> int:
    """One such as -99, where all other numbers are 0 or more."""
    numbers = column.numbers
    least = numbers.min(initial=0)
    is_code = least in _CODES_FOR_MISSING and (numbers[numbers < 0] == least).all()
    return int(least) if is_code else 0

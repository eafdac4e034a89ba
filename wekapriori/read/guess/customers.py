"""The sign of the column that says whose basket it is."""

import re
from collections.abc import Sequence

from wekapriori.base.errors import InputError
from wekapriori.read.guess.evidence import words_of
from wekapriori.read.request import Request, columns_named

NO_CUSTOMER = "none"
_CUSTOMER = re.compile(
    r"(?:id )?(?:customer|cust|household|member|user|client|patient)"
    r"(?: ?(?:id|no|nr|num|number|code|key|ref|name|#))?"
)


def named_customer(request: Request, names: Sequence[str]) -> list[int]:
    """The column that the user names, or else the saved one if the data has it."""
    given, saved = request.options.customer, request.saved and request.saved.customer
    if given is None:
        return [names.index(saved)] if saved and saved in names and request.finds_customers else []
    named = [] if given == NO_CUSTOMER else columns_named(given, names)
    if len(named) > 1:
        raise InputError("`customer` takes one column")
    return named


def possible_customers(request: Request, names: Sequence[str]) -> list[int]:
    """In a log, the named column or else those with a name such as CustomerID."""
    if named := named_customer(request, names):
        return named
    setting = request.options.customer or (request.saved and request.saved.customer)
    if setting == NO_CUSTOMER or request.options.as_is or not request.finds_customers:
        return []
    return [at for at, name in enumerate(names) if _CUSTOMER.fullmatch(words_of(name))]

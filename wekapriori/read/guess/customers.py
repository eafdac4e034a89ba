"""The sign of the column that says whose basket it is."""

import re
from collections.abc import Mapping, Sequence

from wekapriori.base.data import FEWEST_CUSTOMERS
from wekapriori.read.guess.evidence import words_of
from wekapriori.read.request import Request, one_column

NO_CUSTOMER = "none"
CUSTOMER = re.compile(
    r"(?:id )?(?:customer|cust|household|member|user|client|patient)"
    r"(?: ?(?:id|no|nr|num|number|code|key|ref|name|#))?"
)


def named_customer(request: Request, names: Sequence[str]) -> list[int]:
    """The column that the user names, or else the saved one if the data has it."""
    given, saved = request.options.customer, request.saved and request.saved.customer
    if given is None:
        return [names.index(saved)] if saved and saved in names and request.finds_customers else []
    named = None if given == NO_CUSTOMER else one_column(given, names, "customer")
    return [] if named is None else [named]


def possible_customers(request: Request, names: Sequence[str]) -> list[int]:
    """In a log, the named column or else those with a name such as CustomerID."""
    if named := named_customer(request, names):
        return named
    setting = request.options.customer or (request.saved and request.saved.customer)
    if setting == NO_CUSTOMER or request.options.as_is or not request.finds_customers:
        return []
    return [at for at, name in enumerate(names) if CUSTOMER.fullmatch(words_of(name))]


def chosen_customer(n_customers: Mapping[int, int], n_rows: int, is_named: bool) -> int | None:
    """Of several columns, such as a household and its member, the one that groups the most."""
    usable = [at for at, n in n_customers.items() if is_named or 2 < n < n_rows]
    enough = [at for at in usable if n_customers[at] >= FEWEST_CUSTOMERS]
    return min(enough or usable, key=n_customers.__getitem__, default=None)

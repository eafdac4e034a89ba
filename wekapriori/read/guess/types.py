"""Each column's type, number format and words for missing, from all of its cells.

For new data that meets a result or a model these are not guessed, but taken from its schema.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from operator import or_
from typing import Literal

import numpy as np

from wekapriori.base import conditions
from wekapriori.base.conditions import Form
from wekapriori.base.errors import InputError, shown
from wekapriori.base.names import as_list, exact_number, name_of
from wekapriori.base.schema import ColumnSchema, ColumnType
from wekapriori.read import grammar
from wekapriori.read.guess.evidence import Evidence, Profile
from wekapriori.read.guess.lists import separators_in, several_choices
from wekapriori.read.request import columns_named, listed

_KINDS: dict[int, ColumnType] = {
    grammar.NUMBER: "number",
    grammar.DATE: "date",
    grammar.TIME: "time",
}
_ANY_KIND = grammar.NUMBER | grammar.DATE | grammar.TIME
_MARKS: dict[Literal[".", ","], int] = {".": grammar.POINT, ",": grammar.COMMA}
_CODE = re.compile(
    r"(?:.* )?(?:id|code|zip|zipcode|postcode|plz|fips|sku|isbn)|id .*|"
    r"(?:user|customer|account|store|product|member|patient) ?(?:id|no|nr|number)"
)
_MOST_STRAY_WORDS, _MANY_NUMBERS = 3, 20


class Types:
    """The schemas of the columns that are read as those of a table."""

    def __init__(
        self, evidence: Evidence, columns: Sequence[Profile], separator: str | None
    ) -> None:
        """`separator` is that of a text's cells."""
        self._evidence, self._options, self._separator = evidence, evidence.options, separator
        names, options = evidence.grid.names, evidence.options
        self._missing = tuple(listed(options.missing))
        self._codes = {*columns_named(options.nominal, names)}
        self._split = {*columns_named(options.split, names)}
        saved = evidence.request.saved
        self._saved = {column.name: column for column in (saved.columns if saved else ())}
        self._types = {column: self._type(column) for column in columns}
        self._among_numbers = self._in_several = in_any = 0  # traits; the last two, of labels
        for column, type in self._types.items():
            if type in ("indicator", *_KINDS.values()) and not evidence.grid.is_declared:
                self._among_numbers |= column.all_traits
            elif type == "label" and not _has_codes(column):
                self._in_several |= in_any & column.all_traits
                in_any |= column.all_traits

    def schema(self, column: Profile) -> ColumnSchema:
        type = self._types[column]
        found = ColumnSchema(column.title, "mined", type, missing=self._missing)
        if type == "number" and not self._evidence.grid.is_declared:
            return replace(found, decimal=self._decimal_mark(column))
        if type == "choices":
            return replace(found, separator=self._separator_of_choices(column))
        if type == "label" and not self._evidence.grid.is_declared:
            return replace(found, missing=(*self._missing, *self._missing_among_labels(column)))
        return found

    def _type(self, column: Profile) -> ColumnType | None:
        evidence = self._evidence
        if column.position in self._split:
            return "choices"
        if column.position in self._codes:
            return "code"
        if evidence.grid.is_declared:
            if evidence.grid.declared(column.position) and not self._missing:
                return None
            if column.cells.values.is_declared:
                return "label"
            return _KINDS.get(column.all_traits & _ANY_KIND, "number")
        if saved := self._saved_type(column):
            return saved
        if evidence.grid.kind(column.position) != "lists" and (type := self._number_type(column)):
            return "code" if type == "number" and self._is_named_as_code(column) else type
        if self._may_split(column) and several_choices(evidence, column):
            return "choices"
        self._refuse_stray_words(column)
        return "label"

    def _is_named_as_code(self, column: Profile) -> bool:
        """No ZIP code is above another. Whoever cuts or compares the column thinks otherwise."""
        if self._options.as_is or not (_CODE.fullmatch(column.words) and column.is_whole):
            return False
        request = self._evidence.request
        texts = (*as_list(self._options.where), *request.spoken_of)
        tests = filter(None, (conditions.parse(str(text), [column.title]) for text in texts))
        return column.title not in request.cut_columns and all(test.is_equality for test in tests)

    def _may_split(self, column: Profile) -> bool:
        """A class is never split. Unless one is named, a classifier takes the last column."""
        request = self._evidence.request
        if request.needs_table and not request.like:
            titles = [each.title for each in self._evidence.columns]
            named = request.columns_spoken_of(titles, by_position=True)
            if column.title in named or (not named and column is self._evidence.columns[-1]):
                return False
        return not self._options.as_is or self._evidence.grid.kind(column.position) == "lists"

    def _number_type(self, column: Profile) -> ColumnType | None:
        traits = column.all_traits
        ruled_out = grammar.WORD | grammar.DASH * (not column.is_measure)
        if not traits & grammar.FRACTION:
            ruled_out |= grammar.LONG  # ids, which a float would merge
        if self._options.as_is:
            other_words = grammar.ANY_MISSING_WORD - grammar.MISSING_WORDS["NaN"]
            ruled_out |= grammar.DASH | grammar.ERROR | other_words
            if not traits & grammar.TYPED:
                ruled_out |= grammar.DATE | grammar.TIME | grammar.ANY_UNIT
        # Bare digits that a frame holds as text are meant as labels.
        needs_parsing = grammar.TYPED | grammar.ANY_UNIT | grammar.COMMA | grammar.DOUBTFUL_COMMA
        needs_parsing |= grammar.ERROR | grammar.DASH | grammar.ANY_MISSING_WORD
        are_bare_digits = traits & grammar.QUOTED and not traits & needs_parsing
        is_meant_as_labels = column.cells.values.is_declared or are_bare_digits
        if traits & ruled_out or (traits & grammar.ANY_UNIT).bit_count() > 1 or is_meant_as_labels:
            return None
        type = _KINDS.get(traits & _ANY_KIND)
        may_be_thousands = traits & grammar.DOUBTFUL and self._separator != ","
        may_have_fractions = traits & (grammar.FRACTION | grammar.DOUBTFUL_COMMA)
        if type == "number" and not (may_have_fractions or may_be_thousands):
            numbers = column.numbers[~np.isnan(column.numbers)]
            return "indicator" if 0 <= numbers.min() <= numbers.max() <= 1 else type
        return type

    def _saved_type(self, column: Profile) -> ColumnType | None:
        """Files of 0.2.0 and ARFF have no types, but the items show them."""
        request, name = self._evidence.request, column.title
        if request.like is None:
            return None
        saved = self._saved[name].type if name in self._saved else None
        attributes = [a for a in request.like.attributes if name_of(a.name) == name]
        if not attributes:  # it is only carried to the output, or only tested
            return "code" if name in (request.needed or ()) else saved
        if form := next(filter(None, (attribute.form for attribute in attributes)), None):
            return _checked(column, form, {label for a in attributes for label in a.labels})
        return saved if saved in ("code", "indicator", "choices") else "label"

    def _refuse_stray_words(self, column: Profile) -> None:
        """A word or two among many numbers is a slip or a sign for missing; only the user knows."""
        if self._options.as_is or not column.all_traits & grammar.WORD or not column.is_measure:
            return
        n_words = np.count_nonzero(column.value_traits & grammar.WORD)
        are_stray = n_words <= _MOST_STRAY_WORDS and len(column.filled) >= _MANY_NUMBERS
        if are_stray and not column.all_traits & grammar.QUOTED:
            place, text = column.first_with(grammar.WORD)
            raise InputError(
                f"{place}: column {shown(column.title)} holds numbers, but also {shown(text)}; "
                f"mend it, give `missing={text!r}`, or take all as labels with "
                f"`nominal={column.title!r}`"
            )

    def _missing_among_labels(self, column: Profile) -> list[str]:
        """NA may be North America. It is missing if the source has it among numbers too, or in
        several columns. The user's own words replace this guess, but codes such as -99 do not."""
        like, name = self._evidence.request.like, column.title
        are_codes = (grammar.examine(word)[1] & grammar.NUMBER for word in self._missing or [""])
        has_words = self._options.missing is not None and not all(are_codes)
        if self._options.as_is or has_words:
            return []
        if like is None or not like.labels_of(name):
            usual = (self._among_numbers | self._in_several) & grammar.ANY_MISSING_WORD
            return sorted({*column.texts_with(grammar.ERROR | usual * (like is None))})
        usual_words = column.texts_with(grammar.ERROR | grammar.ANY_MISSING_WORD)
        return sorted({*usual_words} - {*like.labels_of(name)})

    def _separator_of_choices(self, column: Profile) -> str:
        saved = self._saved.get(column.title)
        if self._evidence.grid.kind(column.position):
            return ","
        found = (saved and saved.separator) or several_choices(self._evidence, column)
        return found or [*separators_in(column), ";"][0]

    def _decimal_mark(self, column: Profile) -> Literal[".", ","] | None:
        """The option decides, or the saved format, or the column's own numbers, or the source's."""
        given, saved = self._options.decimal, self._saved.get(column.title)
        if saved and saved.decimal and not given:
            return saved.decimal
        shown_here = _marks_in(column.all_traits)
        if len(shown_here) == 2 or (given and shown_here - {given}):
            place, text = column.first_with(grammar.COMMA if given == "." else grammar.POINT)
            kind = "points" if given == "." else "commas"
            problem = f"column {shown(column.title)} has decimal {kind}, but also {shown(text)}"
            raise InputError(f"{place}: {problem}; write all alike, or name it in `nominal`")
        anywhere = self._among_numbers
        if self._evidence.request.like and column.all_traits & grammar.DOUBTFUL:
            numeric = (each for each in self._evidence.columns if each.is_numbers)  # typed or not
            anywhere = reduce(or_, (each.all_traits for each in numeric), 0)
        marks = {given} if given else shown_here or _marks_in(anywhere) or self._usual_marks(column)
        if len(marks) != 1 and column.all_traits & grammar.DOUBTFUL:
            place, text = column.first_with(grammar.DOUBTFUL)
            problem = f"{shown(text)} in column {shown(column.title)} can be read in two ways"
            raise InputError(f"{place}: {problem}; give `decimal='.'` or `decimal=','`")
        return marks.pop() if len(marks) == 1 else None

    def _usual_marks(self, column: Profile) -> set[Literal[".", ","]]:
        """Where no number shows the mark, the separator may: semicolons go with decimal commas."""
        traits = column.all_traits
        if self._separator == ";" and self._among_numbers & grammar.DOUBTFUL_COMMA:
            return {","}
        if self._separator == ";":  # 1.234 beside 884 may well be thousands
            is_bare = column.value_traits & ~np.uint32(grammar.ANY_UNIT) == grammar.NUMBER
            has_hundreds = (is_bare.take(column.filled) & (column.numbers >= 100)).any()
            is_in_doubt = has_hundreds or self._evidence.request.like
            is_sure = traits & grammar.DOUBTFUL_POINT and not is_in_doubt
            return {"."} if is_sure else set()
        if self._separator == "," or (self._separator is None and traits & grammar.DOUBTFUL):
            return {"."}
        return {"."} if traits & grammar.DOUBTFUL == grammar.DOUBTFUL_POINT else set()


def _checked(column: Profile, form: Form, bins: set[str]) -> ColumnType:
    """The type of new data's column, which must have the saved form."""
    allowed = {kind: trait for trait, kind in _KINDS.items()}[form]
    allowed |= grammar.NUMBER * bool(column.all_traits & grammar.TYPED)  # such as milliseconds
    if not column.all_traits & (wrong := (grammar.WORD | _ANY_KIND) & ~allowed):
        return form
    if all(text in bins or exact_number(text) is not None for text in column.texts_with(wrong)):
        return "label"  # they are binned already, or are truth values
    place, text = column.first_with(wrong)
    raise InputError(
        f"{place}: column {shown(column.title)} must hold {form}s, not {shown(text)}; "
        "leave a missing value empty or write ?"
    )


def _has_codes(column: Profile) -> bool:
    """Whether NA would be one of a kind here, as beside EU and AS."""
    has_word = column.all_traits & grammar.ANY_MISSING_WORD
    return bool(has_word) and any(len(text) == 2 and text.isupper() for text in column.counts)


def _marks_in(traits: int) -> set[Literal[".", ","]]:
    return {mark for mark, trait in _MARKS.items() if traits & trait}

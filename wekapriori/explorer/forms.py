"""The page's fields. Each stands for one option, and none for a path, an address or a budget."""

import re
import shlex
from collections.abc import Mapping
from importlib.resources import files
from typing import Any, NamedTuple

from shiny import Inputs, ui

from wekapriori.base.errors import InputError, shown
from wekapriori.cli.parser import COMMANDS, FPGROWTH, flags_of, parse, with_flags
from wekapriori.options import APRIORI_FIELDS, FPGROWTH_FIELDS

MOST_MEGABYTES = 200
SAMPLES = files("wekapriori.explorer") / "samples"
# On a phone the result is below the fields.
_SHOW_RESULT = "if (innerWidth <= 820) this.closest('.tab').querySelector('main').scrollIntoView()"
_BY_DEFAULT = "automatic"
_WEKA_DEFAULTS = {"class_column": "-1", "significance": -1}  # they mean the same as ours


class Form(NamedTuple):
    id: str
    title: str
    command: str
    labels: Mapping[str, str]  # by option
    first_values: Mapping[str, Any] = {}  # where they are not the options' defaults

    def fields(self) -> ui.Tag:
        return ui.div([self._field(name) for name in self.labels], class_="fields")

    def _field(self, name: str) -> ui.Tag:
        keyword = COMMANDS[self.command].keywords[name]
        id, label = f"{self.id}_{name}", ui.span(self.labels[name], title=keyword.option.help)
        value = self.first_values.get(name, keyword.default)
        choices = [choice for choice in keyword.choices if not choice.isdecimal()]
        if keyword.default is False:
            return ui.input_checkbox(id, label)
        if choices or keyword.value_type is bool:
            offered = [_BY_DEFAULT] * (value is None) + (choices or ["True", "False"])
            return ui.input_select(id, label, offered, selected=value)
        if keyword.value_type is str:
            return ui.input_text(id, label, value or "")
        return ui.input_numeric(id, label, value, step=1 if keyword.value_type is int else 0.05)

    def given(self, inputs: Inputs) -> dict[str, Any]:
        """The options whose fields are filled in, and differ from the defaults."""
        given: dict[str, Any] = {}
        for name in self.labels:
            keyword, value = COMMANDS[self.command].keywords[name], inputs[f"{self.id}_{name}"]()
            value = value.strip() if isinstance(value, str) else value
            is_default = value == keyword.default and self is not BINS
            if not (is_default or value in (None, "", _BY_DEFAULT, _WEKA_DEFAULTS.get(name))):
                is_chosen_truth = keyword.default is None and keyword.value_type is bool
                given[name] = value == "True" if is_chosen_truth else value
        for name in given.keys() & {"cuts", "where"}:
            given[name] = [part.strip() for part in given[name].split(";") if part.strip()]
        if "min_count" in given:  # the support's field is filled in from the start
            given.pop("min_support", None)
        return given

    def fill(self, name: str, value: str | None) -> None:
        """Set a field of text or of choices; None resets it."""
        keyword, id = COMMANDS[self.command].keywords[name], f"{self.id}_{name}"
        if keyword.choices or keyword.value_type is bool:
            ui.update_select(id, selected=value or _BY_DEFAULT)
        else:
            ui.update_text(id, value=value or keyword.default or "")

    def reworded(self, message: str) -> str:
        """A message with this form's names, and those on the tab Data, in place of flags."""
        keywords = COMMANDS[""].keywords | COMMANDS[self.command].keywords
        labels = {"ignore": "Leave out", **READING.labels, **BINS.labels, **self.labels}
        label_of = {f: labels[n] for n in labels.keys() & keywords for f in flags_of(keywords[n])}

        def named(flag: re.Match[str]) -> str:
            return f"\u201c{label_of[flag[0]]}\u201d" if flag[0] in label_of else flag[0]

        return re.sub(r"(?<![\w'-])--?[A-Za-z][\w-]*", named, with_flags(message, self.command))


READING = Form(
    "read",
    "How to read it",
    "describe",
    {
        "layout": "Layout",
        "basket": "Basket column",
        "item": "Item column",
        "customer": "Customer column",
        "count_column": "Column of counts",
        "header": "First row is a header",
        "sheet": "Sheet",
        "decimal": "Decimal mark",
        "encoding": "Encoding",
        "missing": "Words for missing",
        "nominal": "Columns of labels",
        "split": "Columns of choices",
        "where": "Only rows where",
    },
)
BINS = Form(
    "bin",
    "Bins",
    "",
    {"discretize": "Binning", "bins": "Bins", "cuts": "Own cuts, as a=1,5; b=9"},
    {"discretize": None, "bins": None},
)
_SUPPORT = {"min_support": "Least support", "min_count": "Or least count"}
_VERSION = {"weka": "Weka version"}
ASSOCIATORS = [
    Form(
        "apriori", "Apriori", "", APRIORI_FIELDS | _VERSION, {**_WEKA_DEFAULTS, "min_metric": 0.9}
    ),
    Form("fpgrowth", "FPGrowth", FPGROWTH, FPGROWTH_FIELDS | _VERSION, {"min_metric": 0.9}),
    Form(
        "explain",
        "Step by step",
        "explain",
        {"method": "Algorithm", **_SUPPORT, "min_confidence": "Least confidence"},
        {"min_support": 0.2},
    ),
]
_TARGET = {"target": "Target (optional)"}
FINDERS = [
    Form(
        "best",
        "The best few",
        "best",
        _TARGET
        | {"num_rules": "Most rules", "holdout": "Share to hold out", "value": "Column of amounts"},
    ),
    Form(
        "rules",
        "All rules",
        "rules",
        _TARGET
        | _SUPPORT
        | {
            "min_confidence": "Least confidence",
            "min_lift": "Least lift",
            "max_length": "Most items",
            "top": "Keep the first",
            "by": "Sort by",
            "non_redundant": "Non-redundant",
        },
        {"min_support": 0.1, "min_confidence": 0.5},
    ),
]


def pasted(text: str, chosen: Form) -> tuple[Form, dict[str, Any]]:
    """The associator and the options of one of Weka's option strings."""
    try:
        bare = text.removeprefix("Scheme:").strip()
        words = shlex.split(re.sub("^(?=Apriori|FPGrowth)", "weka.associations.", bare))
    except ValueError as error:
        raise InputError(f"the option string cannot be read: {error}") from None
    is_named = any(word.startswith("weka.") for word in words)
    is_fpgrowth = FPGROWTH in words or (chosen.command == FPGROWTH and not is_named)
    form = ASSOCIATORS[is_fpgrowth]
    keywords = COMMANDS[form.command].keywords
    known = {flag for name in form.labels for flag in flags_of(keywords[name])}
    flags = (word for word in words if re.match(r"-[-A-Za-z]", word))
    if unknown := [flag for flag in flags if flag.partition("=")[0] not in known]:
        raise InputError(f"{shown(unknown[0])} in the option string is no option of {form.title}")
    given = parse(["-t", "data", *[FPGROWTH] * is_fpgrowth, *words])[1]
    return form, {name: value for name, value in given.items() if name in form.labels}


def page() -> ui.Tag:
    samples = sorted(file.name for file in SAMPLES.iterdir())
    example = "T1: bread, milk\nT2: bread, jam"
    upload = f"Drop a file of up to {MOST_MEGABYTES} MB"
    data = [
        ui.input_file("upload", upload, placeholder="Drop it here"),
        ui.input_select("sample", "Or pick a sample", ["", *samples]),
        ui.input_text_area("exercise", "Or paste an exercise", placeholder=example, rows=3),
        ui.input_action_button("use_exercise", "Use this text"),
        ui.output_ui("columns"),
        *(ui.tags.details(ui.tags.summary(form.title), form.fields()) for form in (BINS, READING)),
    ]
    label = "Or paste an option string, which then counts instead"
    option_string = ui.input_text("option_string", label, placeholder="-N 10 -T 0 -C 0.9")
    for_weka = ui.panel_conditional("input.associate != 'explain'", option_string)
    associate = _controls("associate", ASSOCIATORS, for_weka)
    style = (files("wekapriori.explorer") / "explorer.css").read_text("utf-8")
    return ui.page_fluid(
        ui.head_content(ui.tags.style(style), ui.tags.link(rel="icon", href="data:,")),
        ui.tags.header(ui.h1("wekapriori Explorer"), ui.output_text("file_name", inline=True)),
        ui.navset_tab(
            _tab("Data", data, ui.output_ui("data")),
            _tab("Associate", associate, ui.output_ui("associate_result")),
            _tab("Findings", _controls("find", FINDERS), ui.output_ui("find_result")),
        ),
        title="wekapriori Explorer",
        lang="en",
    )


def _tab(title: str, controls: list[Any], result: ui.Tag) -> Any:
    return ui.nav_panel(title, ui.div(ui.tags.aside(controls), ui.tags.main(result), class_="tab"))


def _controls(id: str, forms: list[Form], *more: ui.Tag) -> list[Any]:
    start = ui.input_action_button(
        f"{id}_start", "Start", class_="btn-primary", onclick=_SHOW_RESULT
    )
    stop = ui.input_action_button(f"{id}_stop", "Stop", disabled=True)
    return [
        ui.input_radio_buttons(id, None, {form.id: form.title for form in forms}, inline=True),
        ui.div(start, stop, class_="buttons"),
        ui.output_text(f"{id}_progress"),
        *(ui.panel_conditional(f"input.{id} == '{form.id}'", form.fields()) for form in forms),
        *more,
        ui.input_select(f"{id}_runs", "Result list", [], size="4"),
    ]

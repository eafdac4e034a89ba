"""What the page shows. Users' text only ever goes into tags, which escape it."""

import ast
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from shiny import ui

from wekapriori.base.arrays import greatest_first
from wekapriori.base.data import Baskets, Data
from wekapriori.discretize import binned
from wekapriori.explorer.forms import READING
from wekapriori.explorer.jobs import Run
from wekapriori.mine.count.rows import LocalRows, local_rows
from wekapriori.options import ReadOptions, VersionOptions
from wekapriori.read import load
from wekapriori.read.pipeline import summary
from wekapriori.weka.versions import weka_binning

_FIRST_ROWS, _MOST_COLUMNS, _MOST_BARS, _MOST_ITEMS, _MOST_CHARACTERS = 8, 60, 10, 20, 300_000
tags = ui.tags


def look_at_data(run: Run) -> None:
    """The work of the tab Data."""
    options = VersionOptions.among(run.given)
    data = load(run.file.path, **options.given(ReadOptions))
    run.notices += data.notices or [summary(data)]
    run.result = data, local_rows(binned(data, weka_binning(options)))


def hint(text: str) -> ui.Tag:
    return tags.p(text, class_="hint")


def messages(run: Run) -> list[ui.Tag]:
    def sentence(message: str) -> str:
        text = run.reworded(message).rstrip(".")
        return (text if text.startswith(run.file.name) else text[:1].upper() + text[1:]) + "."

    if run.error:
        return [ui.div(sentence(run.error), class_="alert alert-warning", role="alert")]
    return [tags.p(sentence(notice), class_="notice") for notice in dict.fromkeys(run.notices)]


def answers(run: Run) -> list[tuple[str, str]]:
    """The options that a question of the reader offers, with their values."""
    offered = re.findall(r"`(\w+)=('[^`]*'|\"[^`]*\"|True|False)`", run.error)
    found = []
    for name, literal in dict.fromkeys(offered):
        with suppress(SyntaxError, ValueError):
            found += [(name, str(ast.literal_eval(literal)))] * (name in READING.labels)
    return found


def data_view(run: Run) -> list[Any]:
    if run.error:
        buttons = [_answer_button(at, *answer) for at, answer in enumerate(answers(run))]
        return [*messages(run), ui.div(buttons, class_="buttons")]
    data, rows = run.result
    return [*messages(run), tags.h2("First rows"), _first_rows(data), *_bars(rows)]


def _answer_button(number: int, name: str, value: str) -> ui.Tag:
    script = f"Shiny.setInputValue('answer', {number}, {{priority: 'event'}})"
    text = f"{READING.labels[name]}: {value}"
    return tags.button(text, class_="btn btn-outline-primary", onclick=script)


def _first_rows(data: Data) -> ui.Tag:
    first = data.take(np.arange(min(len(data), _FIRST_ROWS)))
    shown = [*first.ids, *first.columns[:_MOST_COLUMNS]]
    heads, columns = [c.attribute.name for c in shown], [c.texts(len(first)) for c in shown]
    if isinstance(first, Baskets):
        baskets = np.split(first.items, first.starts[1:-1])
        heads.append("items")
        columns.append([", ".join(first.names[item] for item in basket) for basket in baskets])
    body = (tags.tr([tags.td(cell) for cell in row]) for row in zip(*columns))
    heading = tags.tr([tags.th(head) for head in heads])
    return ui.div(tags.table(heading, *body, class_="table table-sm"), class_="rows")


def _bars(rows: LocalRows) -> list[ui.Tag]:
    items, counts = rows.items, rows.item_counts
    if items.are_baskets:
        order = greatest_first(counts)[: min(_MOST_ITEMS, np.count_nonzero(counts))]
        names = [items.names[item] for item in order]
        return [tags.h2("Commonest items"), _chart("", names, counts[order])]
    charts = []
    for at, attribute in enumerate(items.attributes[:_MOST_COLUMNS]):
        own, title = counts[items.in_column(at)], attribute.name
        order = np.sort(greatest_first(own)[:_MOST_BARS])
        title += f" (the commonest of {len(own):,})" * (len(own) > _MOST_BARS)
        labels = [attribute.labels[i] for i in order]
        labels = [label.strip("'") if attribute.cuts is not None else label for label in labels]
        charts.append(_chart(title, labels, own[order]))
    title = f"The first {len(charts)} of {len(items.attributes):,} columns"
    title = title if len(items.attributes) > len(charts) else "Columns"
    return [tags.h2(title), ui.div(charts, class_="charts")]


def _chart(title: str, labels: Sequence[str], counts: Iterable[int]) -> ui.Tag:
    most = max(max(counts, default=0), 1)
    bars = [
        [
            ui.span(label),
            ui.div(class_="bar", style=f"width: {count / most:.1%}"),
            ui.span(f"{count:,}"),
        ]
        for label, count in zip(labels, counts)
    ]
    return ui.div(tags.h3(title) if title else None, ui.div(bars, class_="bars"))


def result_view(run: Run, downloads: Sequence[ui.Tag], address_of_page: str) -> list[Any]:
    if run.error:
        return messages(run)
    if run.result is None:
        is_cut = len(run.text) > _MOST_CHARACTERS
        # A browser drops the line break that opens a <pre>, but not one inside <code>.
        shown = [tags.pre(tags.code(run.text[:_MOST_CHARACTERS]), id="report")]
        if is_cut:
            shown.append(hint("This is only the start of the report. The download has all of it."))
    else:
        sandbox = "allow-scripts allow-downloads"
        shown = [tags.iframe(src=address_of_page, title="The rules", sandbox=sandbox)]
    again = ui.div(
        "To get this again, in a terminal or in Python:",
        tags.pre(run.command, class_="command"),
        tags.pre(run.python, class_="python"),
        class_="again",
    )
    return [*messages(run), ui.div(*downloads, class_="buttons"), *shown, again]

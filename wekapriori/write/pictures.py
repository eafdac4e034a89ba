"""Rules as a graph, a scatter or a matrix, on matplotlib, in the shape of a slide."""

import io
import textwrap
import zlib
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np

from wekapriori.base.arrays import Array, distinct_rows, greatest_first
from wekapriori.base.errors import InputError, check_choice, how_many, import_extra, shown
from wekapriori.base.names import printable
from wekapriori.options import Plot
from wekapriori.write.listing import Listing
from wekapriori.write.text import noun_of

Axes = Any

_SLIDE = {"figsize": (12, 6.75), "layout": "constrained"}
_MOST_IN_GRAPH, _MOST_LABELS, _MOST_COLUMNS, _MOST_NUMBERED = 12, 14, 10, 5
_LINES, _MOST_LINES_OF_ONE = 32, 6  # of text, from the top of a picture to its bottom
_PLAIN = {"parse_math": False, "usetex": False}  # a $ in an item is no formula
_COLOURS, _RED = "viridis_r", "#c2270f"
_GREY_LINE = {"color": "#8793a3", "shrinkA": 0, "shrinkB": 0}


def picture(listing: Listing, kind: Plot, format: str) -> bytes:
    figure, stream = import_extra("matplotlib.figure", "plot").Figure(**_SLIDE), io.BytesIO()
    draw(listing, kind, figure.add_subplot())
    figure.savefig(stream, format=format, dpi=160)
    return stream.getvalue()


def draw(listing: Listing, kind: Plot, axes: Axes | None) -> Axes:
    check_choice("plot", kind, Plot)
    axes = axes or import_extra("matplotlib.pyplot", "plot").subplots(**_SLIDE)[1]
    lift = listing.numbers["lift"](slice(None))
    by_lift = greatest_first(lift)[: np.count_nonzero(~np.isnan(lift))]
    if not len(by_lift):
        axes.set_axis_off()
        axes.text(0.5, 0.5, "No rules", ha="center", size=16)
        return axes
    draw_as = {"graph": _graph, "scatter": _scatter, "matrix": _matrix}[kind]
    coloured, n_shown = draw_as(axes, listing, by_lift)
    axes.figure.colorbar(coloured, ax=axes, label="lift", shrink=0.6, pad=0.02)
    title = how_many(listing.size, "rule")
    title = title if n_shown == listing.size else f"{n_shown:,} of {title}, by highest lift"
    axes.set_title(f"{title}\n{_wrapped(_about_the_data(listing), 90)}", size=13, **_PLAIN)
    _choose_fonts([axes.title, *axes.texts, *axes.get_xticklabels(), *axes.get_yticklabels()])
    return axes


def _about_the_data(listing: Listing) -> str:
    name, where = listing.settings.get("data"), listing.settings.get("where")
    size = f"{listing.itemsets['consequence'][0].n_rows:,} {noun_of(listing)}"
    return f"In {size}" + f" of {name}" * bool(name) + f", where {where}" * bool(where)


def _choose_fonts(texts: list[Any]) -> None:
    """Add installed fonts for the characters that the usual one lacks, which would be boxes."""
    from matplotlib import font_manager

    def lacking(characters: set[str], file: str) -> set[str]:
        known = font_manager.get_font(file).get_charmap()
        return {c for c in characters if ord(c) not in known and c.isprintable()}

    usual = texts[0].get_fontproperties()
    needed = lacking({*"".join(text.get_text() for text in texts)}, font_manager.findfont(usual))
    families = list(usual.get_family())
    for file in sorted(font_manager.findSystemFonts()) if needed else ():
        with suppress(RuntimeError, OSError):  # such as a font of bitmaps
            if (still_needed := lacking(needed, file)) != needed:
                font_manager.fontManager.addfont(file)  # its cache may be older than the font
                families.append(font_manager.get_font(file).family_name)
                needed = still_needed
    if needed:
        raise InputError(
            f"no installed font has {shown(''.join(sorted(needed))[:10])}; install one, such as "
            "Noto Sans for that script, or write html"
        )
    for text in texts:
        text.set_fontfamily(families)


def _graph(axes: Axes, listing: Listing, by_lift: Array) -> tuple[Any, int]:
    """Premise items on the left lead through a dot for each rule to its consequence."""
    few = listing.take(by_lift[:_MOST_IN_GRAPH])
    sides = [store.listed(ids, list) for store, ids in few.itemsets.values()]
    size = few.size
    while size > 1 and not all(_fit(_distinct(side[:size]), 34, _LINES) for side in sides):
        size -= 1
    order = sorted(range(size), key=lambda rule: sides[1].index(sides[1][rule]))
    height = dict(zip(order, _spread(size)))
    for side, x in zip(sides, (0, 1)):
        rules_of = {item: [r for r in order if item in side[r]] for item in _distinct(side[:size])}
        items = sorted(rules_of, key=lambda item: -np.mean([height[r] for r in rules_of[item]]))
        for item, y in zip(items, _spread(len(items))):
            beside, align = (1.02, "left") if x else (-0.02, "right")
            axes.text(beside, y, _wrapped(item, 34), ha=align, va="center", size=11, **_PLAIN)
            line = {"arrowstyle": "-|>" if x else "-", **_GREY_LINE}
            for rule in rules_of[item]:
                ends = ((x, y), (0.5, height[rule]))
                axes.annotate("", ends[1 - x], ends[x], arrowprops=line, zorder=1)
    lift, confidence = (few.numbers[name](slice(size)) for name in ("lift", "confidence"))
    heights = [height[rule] for rule in range(size)]
    dots = axes.scatter([0.5] * size, heights, 620, lift, cmap=_COLOURS, zorder=2)
    for y, value, share in zip(heights, lift, confidence):
        ink = "white" if dots.norm(value) > 0.35 else "black"
        axes.text(0.5, y, f"{share:.0%}", ha="center", va="center", size=8.5, color=ink)
    headings = (-0.02, "if", "right"), (0.5, "confidence", "center"), (1.02, "then", "left")
    for at, word, align in headings:
        axes.text(at, 1.02, word, ha=align, weight="bold", size=11)
    axes.set(xlim=(0, 1), ylim=(0, 1.08))
    axes.set_axis_off()
    return dots, size


def _scatter(axes: Axes, listing: Listing, by_lift: Array) -> tuple[Any, int]:
    """Of the rules that share a point, that of the highest lift is drawn."""
    names = ("support", "confidence", "lift")
    x, y, lift = (listing.numbers[name](slice(None))[by_lift] for name in names)
    is_wide = x.min() > 0 and x.max() > 30 * x.min()
    across = np.log(x) if is_wide else x
    shares = ((axis - axis.min()) / (np.ptp(axis) or 1) for axis in (across, y))
    pixels = [(600 * share).astype(np.int32) for share in shares]
    point = distinct_rows(np.column_stack(pixels))[1]
    drawn = np.sort(np.unique(point, return_index=True)[1])[::-1]
    area = np.clip(1500 / len(drawn) ** 0.5, 12, 150)
    are_many = len(drawn) > 5000
    dots = axes.scatter(x[drawn], y[drawn], area, lift[drawn], cmap=_COLOURS, rasterized=are_many)
    numbered = drawn[::-1][:_MOST_NUMBERED]
    rules = by_lift[numbered]
    sides = [store.listed(ids[rules], ", ".join) for store, ids in listing.itemsets.values()]
    for number, at in enumerate(numbered):
        offset = (24 * np.cos(1 + 1.25 * number), 18 * np.sin(1 + 1.25 * number))
        line = {"arrowstyle": "-", "color": _RED, "shrinkA": 0}
        style = {
            "ha": "center",
            "va": "center",
            "weight": "bold",
            "color": _RED,
            "arrowprops": line,
        }
        axes.annotate(str(number + 1), (x[at], y[at]), offset, textcoords="offset points", **style)
    key = (_wrapped(f"{n}. {a} \u21d2 {b}", 120) for n, (a, b) in enumerate(zip(*sides), 1))
    where = {"xycoords": "axes fraction", "textcoords": "offset points", "va": "top"}
    axes.annotate("\n".join(key), (0, 0), (0, -42), **where, **_PLAIN)
    axes.set(xlabel="support", ylabel="confidence", xscale="log" if is_wide else "linear")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.margins(0.06)
    axes.spines[["top", "right"]].set_visible(False)
    return dots, len(by_lift)


def _matrix(axes: Axes, listing: Listing, by_lift: Array) -> tuple[Any, int]:
    """The premises and consequences of the best rules, and every rule between those."""
    ids = [chosen[by_lift] for _, chosen in listing.itemsets.values()]

    def fitting(side: str, chosen: Array, most: int, width: int) -> list[int]:
        first = list(dict.fromkeys(chosen.tolist()))[:most]
        labels = listing.itemsets[side][0].listed(np.array(first), ", ".join)
        while len(first) > 1 and not _fit(labels[: len(first)], width, _LINES - 4):
            first.pop()
        return first

    columns = fitting("consequence", ids[1], _MOST_COLUMNS, 28)
    rows = fitting("premise", ids[0][np.isin(ids[1], columns)], _MOST_LABELS, 60)
    drawn = np.flatnonzero(np.isin(ids[0], rows) & np.isin(ids[1], columns))
    columns = list(dict.fromkeys(ids[1][drawn].tolist()))
    cells, lift = np.full((len(rows), len(columns)), np.nan), listing.numbers["lift"](slice(None))
    for at in drawn:
        cells[rows.index(ids[0][at]), columns.index(ids[1][at])] = lift[by_lift[at]]
    image = axes.imshow(cells, cmap=_COLOURS, aspect="auto")
    for row, column in np.argwhere(~np.isnan(cells)):
        ink = "white" if image.norm(cells[row, column]) > 0.35 else "black"
        axes.text(column, row, f"{cells[row, column]:.3g}", ha="center", va="center", color=ink)
    premises, consequences = (
        store.listed(np.array(chosen), ", ".join)
        for (store, _), chosen in zip(listing.itemsets.values(), (rows, columns))
    )
    axes.set_yticks(range(len(rows)), [_wrapped(text, 60) for text in premises], size=9, **_PLAIN)
    slanted = {"rotation": 30, "ha": "right", "rotation_mode": "anchor", "size": 9}
    wrapped = [_wrapped(text, 28) for text in consequences]
    axes.set_xticks(range(len(columns)), wrapped, **slanted, **_PLAIN)
    axes.set(xlabel="then", ylabel="if")
    return image, len(drawn)


def _distinct(itemsets: Iterable[list[str]]) -> list[str]:
    return list(dict.fromkeys(item for itemset in itemsets for item in itemset))


def _spread(n: int) -> Array:
    return 1 - (np.arange(n) + 0.5) / n


def _wrapped(text: str, width: int) -> str:
    """Names may differ anywhere, so all of one is shown. A check sum stands for an endless one.

    >>> print(_wrapped("checking_status!=no checking", 20))
    checking_status!=no
    checking
    """
    text = printable(text)
    if len(text) > (most := width * _MOST_LINES_OF_ONE):
        text = f"{text[: most - 12]}\u2026 #{zlib.crc32(text.encode(errors='replace')):08x}"
    return "\n".join(textwrap.wrap(text, width, break_on_hyphens=False)) or text


def _fit(labels: Iterable[str], width: int, most_lines: int) -> bool:
    """Whether there is room for labels that are evenly spaced, with a line between them."""
    heights = [_wrapped(label, width).count("\n") + 1 for label in labels]
    return len(heights) * max(max(heights) + 0.5, 2) <= most_lines

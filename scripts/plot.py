"""Draws the figures of a report: plot.py FIGURE.csv...

A file's name says which figure it is, and the figure goes beside it as SVG, PDF and PNG.
Nothing is measured or averaged here: every value drawn is one in the file.
"""

import csv
import math
import os
import sys
import textwrap
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from charts import CHARTS, GREY, Chart, Look, Panel, Row, bars, draw_against_heap, drawable, line_style, shorten, split

# From the colour-blind-safe palettes of Okabe and Ito, and of Paul Tol. A collector has one colour in every report,
# and a marker too, since no palette keeps this many apart for everyone.
COLLECTORS = {
    "epsilon": ("#999999", "X"),
    "mark-sweep": ("#E69F00", "o"),
    "copying": ("#56B4E9", "s"),
    "mark-compact": ("#009E73", "^"),
    "generational": ("#0072B2", "D"),
    "parallel": ("#D55E00", "v"),
    "cms": ("#CC79A7", "P"),
    "tri-color": ("#332288", "<"),
    "g1": ("#882255", ">"),
    "ref-count": ("#999933", "p"),
    "immix": ("#44AA99", "*"),
    "hotspot": ("#000000", "h"),
    "libgc": ("#663333", "d"),
    "jemalloc": ("#555555", "H"),
}
OTHER_COLLECTOR = ("#AA4499", "8")
DASHES = ["-", "--", ":", "-."]
STYLE = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e4e4e4",
    "svg.fonttype": "none",
    "svg.hashsalt": "gclab",
    "pdf.fonttype": 42,  # Publishers refuse Type 3 fonts.
    "text.parse_math": False,  # A dollar sign in a user's name is not TeX.
}
CHARACTER = 0.072  # Inches, on average.


def choose_looks(series: dict[str, list[Row]]) -> dict[str, Look]:
    """The configs of one collector share its colour, and differ in dashes and then in marker."""
    looks: dict[str, Look] = {}
    markers = [marker for _, marker in COLLECTORS.values()]
    for name, rows in series.items():
        colour, marker = COLLECTORS.get(rows[0]["collector"], OTHER_COLLECTOR)
        earlier = sum(look.colour == colour for look in looks.values())
        if earlier:
            marker = [other for other in markers if other != marker][earlier % (len(markers) - 1)]
        looks[name] = Look(colour, marker, DASHES[earlier % len(DASHES)])
    return looks


def note_lines(chart: Chart, panel: Panel, width: float) -> list[str]:
    """Says what a chart of lines is missing, above it."""
    places: dict[str, list[str]] = {}
    where = "heap" if chart.panels_by == "workload" else "setting"
    for name, rows in panel.series.items():
        for note, noted in (split(rows, "note") or {"not run": []}).items():
            parts = ", ".join(split(noted, where)) if len(noted) < len(rows) and where in rows[0] else ""
            if note:
                places.setdefault(note, []).append(f"{shorten(name)} ({parts})" if parts else shorten(name))
    text = ";  ".join(f"{note}: {', '.join(names)}" for note, names in places.items())
    return [] if chart.row_height else textwrap.wrap(text, int(width / 0.054), max_lines=5, break_on_hyphens=False)


def label_rows(axes: Axes, chart: Chart, panel: Panel, has_names: bool) -> None:
    for y, rows in enumerate(panel.series.values()):
        drawn = any(row[chart.value] for row in rows)
        if note := rows[0]["note"] if rows else "not run":
            axes.text(
                0.99 if drawn else 0.01,
                y,
                note,
                transform=axes.get_yaxis_transform(),
                va="center",
                zorder=6,
                ha="right" if drawn else "left",
                color=GREY,
                style="italic",
                fontsize=7.5,
                bbox={"color": "white", "alpha": 0.8, "pad": 0.5},
            )
    axes.set_yticks(*((range(len(panel.series)), map(shorten, panel.series)) if has_names else ([],)))
    axes.set_ylim(len(panel.series) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)


def draw_panel(axes: Axes, chart: Chart, panel: Panel, looks: dict[str, Look], is_first: bool) -> None:
    axes.grid(axis="x" if chart.row_height else "both")
    axes.locator_params(nbins=5)
    axes.set_xlabel(chart.label if chart.row_height else chart.x_label)
    if drawable(chart, panel):
        chart.draw(axes, chart, panel, looks)
    else:
        axes.set(xticks=[], yticks=[])
    if chart.row_height:
        label_rows(axes, chart, panel, is_first)
    elif is_first:
        axes.set_ylabel(chart.label)


def draw_figure(chart: Chart, rows: list[Row]) -> Figure:
    """Places everything by hand, in inches: matplotlib's layout engines would triple the time."""
    looks = choose_looks(split(rows, chart.series_by))
    nothing: dict[str, list[Row]] = {name: [] for name in looks}
    panels = [
        Panel(title, nothing | split(own, chart.series_by)) for title, own in split(rows, chart.panels_by).items()
    ]
    columns = min(len(panels), 2 if chart.wide or len(panels) == 4 else 3)
    lines = math.ceil(len(panels) / columns)
    longest_name = CHARACTER * max(len(shorten(name)) for name in looks)
    width = 5.4 if chart.wide or columns == 1 else 3.9 if columns == 2 else 3.0
    height = max(chart.row_height * len(looks) + 0.1, chart.least_height) if chart.row_height else 2.2
    height += 0.5 * (columns == 1 and not chart.row_height)
    left = longest_name + 0.3 if chart.row_height else 0.8
    gap = 0.35 if chart.row_height and not chart.wide else 0.6
    notes = [note_lines(chart, panel, width) for panel in panels]
    above, below = 0.32 + 0.12 * max(map(len, notes)), 0.6
    total_width = left + columns * (width + gap)
    legend_columns = max(1, min(len(looks), int(total_width / (longest_name + 0.7))))
    footer = 0.25 * bool(chart.key) + (0 if chart.row_height else 0.19 * math.ceil(len(looks) / legend_columns) + 0.1)
    figure = Figure(figsize=(total_width, lines * (above + height + below) + footer))
    inches = figure.dpi_scale_trans

    for i, panel in enumerate(panels):
        x = left + i % columns * (width + gap)
        y = footer + (lines - 1 - i // columns) * (above + height + below) + below
        axes = figure.add_axes(
            [length / whole for length, whole in zip((x, y, width, height), [*figure.get_size_inches()] * 2)]
        )
        draw_panel(axes, chart, panel, looks, i % columns == 0)
        figure.text(
            x, y + height + above - 0.24, shorten(panel.title, int(width / 0.08)), weight="bold", transform=inches
        )
        figure.text(
            x, y + height + above - 0.29, "\n".join(notes[i]), fontsize=7, color=GREY, va="top", transform=inches
        )
    figure.text(total_width / 2, 0.08, chart.key, ha="center", fontsize=8, color=GREY, transform=inches)
    if not chart.row_height:
        # A legend leaves out a label that starts with an underscore.
        figure.legend(
            [Line2D([], [], **line_style(look)) for look in looks.values()],
            [" " + shorten(name) for name in looks],
            loc="upper center",
            ncol=legend_columns,
            frameon=False,
            handlelength=2.8,
            handletextpad=0.3,
            columnspacing=1.2,
            borderaxespad=0,
            bbox_to_anchor=(total_width / 2, footer + 0.05),
            bbox_transform=inches,
        )
    return figure


def draw_file(file: Path) -> None:
    with file.open(encoding="utf-8-sig", errors="replace", newline="") as text:
        # An apostrophe keeps a name from being a formula in a spreadsheet.
        rows = [{key: value.removeprefix("'") for key, value in row.items()} for row in csv.DictReader(text)]
    chart = CHARTS[file.stem]
    if chart.draw is draw_against_heap and len(split(rows, "panel")) == len(split(rows, "workload")):
        chart = bars(chart.value, chart.label, chart.floor)
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        figure = draw_figure(chart, rows)
        figure.savefig(file.with_suffix(".svg"), metadata={"Date": None})
        figure.savefig(file.with_suffix(".pdf"), metadata={"CreationDate": None})
        figure.savefig(file.with_suffix(".png"), dpi=min(120, 8000 / figure.get_figheight()))


def main(files: list[Path]) -> None:
    if unknown := [str(file) for file in files if file.stem not in CHARTS]:
        sys.exit(f"plot.py: {unknown[0]} is named for no figure; the names are {', '.join(CHARTS)}")
    with ProcessPoolExecutor(min(len(os.sched_getaffinity(0)), 4)) as pool:
        list(pool.map(draw_file, sorted(files, key=os.path.getsize, reverse=True)))


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])

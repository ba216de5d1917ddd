"""Draws the figures of a report: plot.py DATA.csv...

Each file holds one workload's rows of summary.csv. Its figures go beside it, as DATA-KIND.svg and .png.
Nothing is computed here: every value drawn is one in the file.
"""

import csv
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

Row = dict[str, str]

# From the colour-blind-safe palettes of Okabe and Ito, and of Paul Tol. A preset has one colour in every report.
PRESET_COLOURS = {
    "epsilon": "#999999",
    "mark-sweep": "#E69F00",
    "copying": "#56B4E9",
    "mark-compact": "#009E73",
    "generational": "#0072B2",
    "parallel": "#D55E00",
    "cms": "#CC79A7",
    "tri-color": "#332288",
    "g1": "#882255",
    "ref-count": "#999933",
    "immix": "#44AA99",
}
FAILURES = ["out_of_memory", "timeout", "crash", "wrong_output"]
BOX_LEGEND = "box: quartiles and median;  line: least to greatest;  ◆ 99th percentile"
BAR_LEGEND = "bar: mean of the runs;  line: 95% interval"
STYLE = {
    "font.size": 10,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "svg.fonttype": "none",
    "text.parse_math": False,  # A dollar sign in a user's name is not TeX.
}


@dataclass
class Panel:
    """One measure, with a mark for each config."""

    label: str
    draw: Callable[[Axes, int, Row, str], bool]  # False if the row has nothing to draw.
    logarithmic: bool = False
    limit: float | None = None


def box_panel(label: str, prefix: str) -> Panel:
    def draw(axes: Axes, y: int, row: Row, colour: str) -> bool:
        if row[f"{prefix}_count"] == "0":
            return False
        at = {rank: float(row[f"{prefix}_{rank}_ms"]) for rank in ["min", "p25", "p50", "p75", "p99", "max"]}
        axes.plot([at["min"], at["max"]], [y, y], color=colour, marker="|", markersize=8)
        axes.barh(y, at["p75"] - at["p25"], left=at["p25"], height=0.55, color=colour, edgecolor=colour, zorder=2)
        axes.vlines(at["p50"], y - 0.275, y + 0.275, color="black", linewidth=1.2, zorder=3)
        axes.plot(at["p99"], y, marker="D", markersize=4.5, color=colour, markeredgecolor="black", zorder=4)
        return True

    return Panel(label, draw, logarithmic=True)


def bar_panel(label: str, column: str, scale: float, limit: float | None = None) -> Panel:
    def draw(axes: Axes, y: int, row: Row, colour: str) -> bool:
        mean, margin = row[f"{column}_mean"], row[f"{column}_ci95"]
        if mean:
            error = float(margin) * scale if margin else None
            axes.barh(y, float(mean) * scale, xerr=error, height=0.55, color=colour, capsize=3)
        return bool(mean)

    return Panel(label, draw, limit=limit)


def read_rows(file: Path) -> list[Row]:
    """Takes off the apostrophe that keeps a name from being a formula in a spreadsheet."""
    with file.open(encoding="utf-8", errors="replace", newline="") as lines:
        return [{key: value.removeprefix("'") for key, value in row.items()} for row in csv.DictReader(lines)]


def distinct(rows: list[Row], column: str) -> list[str]:
    return list(dict.fromkeys(row[column] for row in rows))


def choose_colours(configs: list[str]) -> dict[str, str]:
    """Other configs get the colours of presets that are not in the experiment, for as long as those last."""
    spare = [colour for name, colour in reversed(PRESET_COLOURS.items()) if name not in configs] or ["#555555"]
    others = [name for name in configs if name not in PRESET_COLOURS]
    return PRESET_COLOURS | {name: spare[i % len(spare)] for i, name in enumerate(others)}


def failures(row: Row) -> str:
    return ", ".join(f"{row[kind]} {kind.replace('_', '-')}" for kind in FAILURES if row[kind] != "0")


def heap_title(rows: list[Row]) -> str:
    label, size = rows[0]["heap"], f"{int(rows[0]['heap_bytes']) / 2**20:.1f}".removesuffix(".0")
    if label == "own":
        return "Each config's own heap"
    return f"Heap of {size} MB" + (f" ({label} the minimum)" if label.endswith("x") else "")


def shorten(name: str) -> str:
    return name if len(name) <= 32 else f"{name[:20]}…{name[-11:]}"


def draw_panel(axes: Axes, panel: Panel, rows: list[Row], colours: dict[str, str]) -> None:
    axes.use_sticky_edges = False
    for y, row in enumerate(rows):
        drawn = panel.draw(axes, y, row, colours[row["config"]])
        if note := failures(row) or ("" if drawn else "none"):
            axes.text(0.01, y + 0.42 * drawn, note, transform=axes.get_yaxis_transform(), va="center",
                      color="#555555", style="italic", fontsize=7 if drawn else 9)
    axes.set_yticks(range(len(rows)), [shorten(row["config"]) for row in rows])
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x", color="#e4e4e4")


def scale_axis(column: list[Axes], panel: Panel) -> None:
    """The panels of one column share their scale, so that heaps can be compared."""
    axes = column[-1]
    axes.set_xlabel(panel.label)
    if not any(each.patches for each in column):
        axes.set_xticks([])
    elif panel.logarithmic:
        axes.set_xscale("log")
        low, high = axes.get_xlim()
        if high / low < 5:
            axes.xaxis.set_major_locator(MaxNLocator(6))
        else:
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high / low < 1000 else (1,), numticks=20))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axes.xaxis.set_minor_formatter(NullFormatter())
    else:
        axes.set_xlim(0, panel.limit)


def draw_figure(rows: list[Row], subject: str, legend: str, panels: list[Panel]) -> Figure:
    heaps, configs = distinct(rows, "heap"), distinct(rows, "config")
    figure = Figure(figsize=(9, 0.95 + len(heaps) * (0.45 + 0.3 * len(configs))), layout="constrained")
    grid = figure.subplots(len(heaps), len(panels), sharex="col", sharey="row", squeeze=False)
    for heap, line in zip(heaps, grid):
        in_heap = [row for row in rows if row["heap"] == heap]
        line[0].set_title(heap_title(in_heap), loc="left")
        for axes, panel in zip(line, panels):
            draw_panel(axes, panel, in_heap, choose_colours(configs))
    for column, panel in zip(grid.T, panels):
        scale_axis(list(column), panel)
    figure.suptitle(f"{shorten(rows[0]['workload'])}: {subject}", fontweight="bold")
    figure.supxlabel(legend, fontsize=8.5, color="#555555")
    return figure


def draw_workload(rows: list[Row]) -> dict[str, Figure]:
    figures = {
        "pauses": draw_figure(rows, "pause distribution", BOX_LEGEND, [box_panel("Pause (ms, log scale)", "pause")]),
        "throughput": draw_figure(rows, "throughput and run time", BAR_LEGEND, [
            bar_panel("Throughput (% of wall time not paused)", "throughput", 100, limit=100),
            bar_panel("Wall time (s)", "wall_ms", 0.001),
        ]),
    }
    if any(row["latency_count"] != "0" for row in rows):
        figures["latency"] = draw_figure(rows, "requests", BOX_LEGEND, [
            box_panel("Service time (ms, log scale)", "service"),
            box_panel("Time since due (ms, log scale)", "latency"),
        ])
    return figures


def main(files: list[str]) -> None:
    matplotlib.rcParams.update(STYLE)
    for file in map(Path, files):
        for kind, figure in draw_workload(read_rows(file)).items():
            figure.savefig(file.with_name(f"{file.stem}-{kind}.svg"), metadata={"Date": None})
            figure.savefig(file.with_name(f"{file.stem}-{kind}.png"), dpi=110)


if __name__ == "__main__":
    main(sys.argv[1:])

"""How each figure's panel is drawn, for plot.py."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.ticker import FixedLocator, FuncFormatter, MaxNLocator, NullLocator

Row = dict[str, str]
GREY = "#555555"


@dataclass
class Look:
    colour: str
    marker: str
    dashes: str


@dataclass
class Panel:
    title: str
    series: dict[str, list[Row]]  # Every config of the figure, with no rows if it was not run here.


@dataclass
class Chart:
    """A chart with a `row_height` gives each config a row. The others draw lines, and have a legend."""

    draw: Callable[[Axes, "Chart", Panel, dict[str, Look]], None]
    value: str  # The column that is empty where there is nothing to draw.
    label: str
    x: str = ""
    x_label: str = ""
    key: str = ""
    row_height: float = 0
    least_height: float = 0
    wide: bool = False
    panels_by: str = "panel"
    series_by: str = "config"
    floor: float | None = 0


def number(row: Row, column: str) -> float:
    return float(row.get(column) or "nan")


def numbers(rows: list[Row], column: str) -> list[float]:
    return [number(row, column) for row in rows]


def split(rows: list[Row], column: str) -> dict[str, list[Row]]:
    parts: dict[str, list[Row]] = {}
    for row in rows:
        parts.setdefault(row[column], []).append(row)
    return parts


def shorten(name: str, most: int = 44) -> str:
    name = "".join(c if c.isprintable() else " " for c in name)
    return name if len(name) <= most else f"{name[:most // 2]}…{name[1 - most // 2:]}"


def drawable(chart: Chart, panel: Panel) -> list[tuple[int, str, list[Row]]]:
    """Each series that has values: its place, its name and those rows."""
    series = [(name, [row for row in rows if row[chart.value]]) for name, rows in panel.series.items()]
    return [(place, name, rows) for place, (name, rows) in enumerate(series) if rows]


def use_log_scale(axes: Axes, axis: Axis) -> None:
    """With plain numbers at as many round values as fit."""
    (axes.set_xscale if axis is axes.xaxis else axes.set_yscale)("log")
    axes.autoscale_view()
    low, high = axis.get_view_interval()
    decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for steps in [(1, 1.5, 2, 3, 4, 5, 7), (1, 2, 5), (1, 3), (1,)]:
        ticks = [step * 10.0**decade for decade in decades for step in steps if low <= step * 10.0**decade <= high]
        if len(ticks) <= 7:
            break
    axis.set_major_locator(FixedLocator(ticks, nbins=7) if len(ticks) > 1 else MaxNLocator(3))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:.9g}"))


def add_intervals(axes: Axes, chart: Chart, marks: list[tuple[float, Row, str]]) -> None:
    """Each mark has its place on the other axis, its row and its colour."""
    lines = []
    for place, row, _ in marks:
        mean, margin = number(row, chart.value), number(row, chart.value + "_ci95")
        ends = [(place, mean - margin), (place, mean + margin)]
        lines.append([end[::-1] for end in ends] if chart.row_height else ends)
    axes.add_collection(LineCollection(lines, colors=[colour for _, _, colour in marks], linewidths=1, zorder=3))
    axes.autoscale_view()


def add_boxes(axes: Axes, boxes: list[tuple[float, float, float, float, str]], alpha: float = 1) -> None:
    """Each box has its left, right, top, bottom and colour. One too thin to see is drawn as a hairline."""
    corners = [[(left, top), (right, top), (right, bottom), (left, bottom)] for left, right, top, bottom, _ in boxes]
    colours = [box[4] for box in boxes]
    axes.add_collection(PolyCollection(corners, facecolors=colours, edgecolors=colours, linewidths=0.25, alpha=alpha))
    axes.autoscale_view()


def line_style(look: Look) -> dict[str, object]:
    return {"color": look.colour, "linestyle": look.dashes, "linewidth": 1.3, "marker": look.marker, "markersize": 4.5}


def draw_boxes(axes: Axes, chart: Chart, panel: Panel, looks: dict[str, Look]) -> None:
    boxes = []
    for y, name, (row,) in drawable(chart, panel):
        # A log scale has no zero, and the clock no less than a nanosecond.
        low, p25, p50, p75, p99, high = (
            max(number(row, f"{rank}_ms"), 1e-6) for rank in "min p25 p50 p75 p99 max".split()
        )
        colour = looks[name].colour
        boxes.append((p25, p75, y - 0.28, y + 0.28, colour))
        axes.plot([low, high], [y, y], color=colour, marker="|", markersize=7, linewidth=1.2)
        axes.plot(p50, y, marker="o", markersize=4, color="white", markeredgecolor="black", zorder=5)
        axes.plot(p99, y, marker="D", markersize=4, color=colour, markeredgecolor="black", zorder=4)
    add_boxes(axes, boxes)
    use_log_scale(axes, axes.xaxis)


def draw_bars(axes: Axes, chart: Chart, panel: Panel, looks: dict[str, Look]) -> None:
    bars = [(y, rows[0], looks[name].colour) for y, name, rows in drawable(chart, panel)]
    base = chart.floor or 0
    add_boxes(axes, [(base, number(row, chart.value), y - 0.28, y + 0.28, colour) for y, row, colour in bars])
    add_intervals(axes, chart, [(y, row, "#999999" if colour == "#000000" else "black") for y, row, colour in bars])
    for y, row, _ in bars:
        if number(row, chart.value) == base:
            axes.annotate(f"{base:g}", (base, y), (3, 0), textcoords="offset points", va="center", fontsize=8)
    if chart.floor is None:
        axes.axvline(0, color=GREY, linewidth=0.8)
    else:
        # A share of a fraction of a percent must not fill the axis.
        least_end = 10 if is_share(chart) else base + 0.1
        axes.set_xlim(base, 100 if chart.value == "throughput_percent" else max(axes.get_xlim()[1], least_end))


def draw_memory(axes: Axes, chart: Chart, panel: Panel, looks: dict[str, Look]) -> None:
    boxes = []
    for y, name, (row,) in drawable(chart, panel):
        if row["collector"] != "jemalloc":
            heap, tables = number(row, "heap_mb"), float(row["metadata_mb"] or 0)
            boxes += [(0, heap, y - 0.28, y + 0.28, looks[name].colour), (heap, heap + tables, y - 0.4, y + 0.4, GREY)]
        axes.plot(
            number(row, chart.value), y, marker="o", markersize=5, color="white", markeredgecolor="black", zorder=5
        )
    add_boxes(axes, [box for box in boxes if box[1] > box[0]])
    add_intervals(axes, chart, [(y, rows[0], "black") for y, _, rows in drawable(chart, panel)])
    axes.set_xlim(0, axes.get_xlim()[1] * 1.02)


def draw_phases(axes: Axes, chart: Chart, panel: Panel, looks: dict[str, Look]) -> None:
    for y, name, rows in drawable(chart, panel):
        longest = sorted(rows, key=lambda row: -number(row, chart.value))[:3]
        add_boxes(axes, [(0, 100, y + 0.05, y + 0.35, "#eeeeee")])
        left = 0.0
        for row, alpha in zip(longest, [1, 0.6, 0.3]):
            add_boxes(
                axes, [(left, left := left + number(row, chart.value), y + 0.05, y + 0.35, looks[name].colour)], alpha
            )
        names = [
            f"{shorten(re.sub('Phase [0-9]: ', '', row['phase']), 36)} {number(row, chart.value):.0f}%"
            for row in longest
            if number(row, chart.value) >= 0.5
        ]
        axes.text(0, y - 0.02, " | ".join(names), fontsize=6.3, va="bottom")
    axes.set_xlim(0, 100)
    axes.grid(False)


def draw_occupancy(axes: Axes, chart: Chart, panel: Panel, looks: dict[str, Look]) -> None:
    pauses, concurrent = [], []
    for y, name, rows in drawable(chart, panel):
        parts = split(rows, "what")
        used = parts.get("used", [])
        full = max([number(rows[0], "heap_mb"), *numbers(used, "used_mb")]) or 1
        bottom, top = y + 0.3, y - 0.4
        times, heights = numbers(used, "time_ms"), [
            bottom + (top - bottom) * mb / full for mb in numbers(used, "used_mb")
        ]
        axes.axhspan(top, bottom, color="#f4f4f4", linewidth=0, zorder=0)
        axes.plot(times, heights, color=looks[name].colour, linewidth=0.9)
        axes.text(
            1.005, top, f"{full:.4g} MB", transform=axes.get_yaxis_transform(), fontsize=6.5, va="top", color=GREY
        )
        axes.text(1.005, bottom, "0", transform=axes.get_yaxis_transform(), fontsize=6.5, va="bottom", color=GREY)
        pauses += [
            (number(row, "time_ms"), number(row, "end_ms"), bottom + 0.03, bottom + 0.15, "black")
            for row in parts.get("pause", [])
        ]
        concurrent += [
            (number(row, "time_ms"), number(row, "end_ms"), top, bottom, looks[name].colour)
            for row in parts.get("concurrent", [])
        ]
    add_boxes(axes, concurrent, alpha=0.2)
    add_boxes(axes, pauses)
    axes.set_xlim(0, None)
    axes.grid(False)


def draw_means(axes: Axes, chart: Chart, panel: Panel, looks: dict[str, Look], x_of: Callable[[Row], float]) -> None:
    """A line breaks where a point is missing, and a cross, clear of the data, marks the place."""
    marks = []
    failures: dict[float, int] = {}
    for name, rows in panel.series.items():
        rows = sorted(rows, key=x_of)
        axes.plot([x_of(row) for row in rows], numbers(rows, chart.value), **line_style(looks[name]))
        marks += [(x_of(row), row, looks[name].colour) for row in rows]
        for x in [x_of(row) for row in rows if not row[chart.value] and row["note"] != "not measured"]:
            failures[x] = failures.get(x, 0) + 1
            axes.plot(
                x,
                0.04 * failures[x] if is_share(chart) else 1.02 - 0.04 * failures[x],
                marker="x",
                markersize=5,
                color=looks[name].colour,
                transform=axes.get_xaxis_transform(),
            )
            axes.update_datalim([(x, 1)], updatey=False)
    add_intervals(axes, chart, marks)
    fit_value_axis(axes, chart, headroom=0.04 * min(max(failures.values(), default=0), 8))


def is_share(chart: Chart) -> bool:
    return chart.value.endswith("_percent")


def fit_value_axis(axes: Axes, chart: Chart, headroom: float = 0) -> None:
    low, high = axes.get_ylim()
    low = max(low, 0) if chart.floor is None else chart.floor
    axes.set_ylim(low, min(high, 102) if is_share(chart) else low + (high - low) / (1 - headroom))


def draw_against_heap(axes: Axes, chart: Chart, panel: Panel, looks: dict[str, Look]) -> None:
    draw_means(axes, chart, panel, looks, lambda row: number(row, "heap_mb"))
    sizes = [size for rows in panel.series.values() for size in numbers(rows, "heap_mb")]
    if max(sizes) > 5 * min(sizes) > 0:
        use_log_scale(axes, axes.xaxis)
        axes.set_xlabel("Heap (MB, log scale)")
    elif len(set(sizes)) <= 4:
        axes.set_xticks(sorted({round(size, 1) for size in sizes}))


def draw_sweep(axes: Axes, chart: Chart, panel: Panel, looks: dict[str, Look]) -> None:
    settings = list(split([row for rows in panel.series.values() for row in rows], "setting"))
    draw_means(axes, chart, panel, looks, lambda row: settings.index(row["setting"]))
    pairs = [[part.partition("=") for part in setting.split()] for setting in settings]
    labels = [", ".join(value for _, _, value in each) for each in pairs]
    axes.set_xticks(range(len(settings)), labels, fontsize=8, rotation=25 if len("".join(labels)) > 36 else 0)
    axes.set_xlabel(", ".join(dict.fromkeys(option for each in pairs for option, _, _ in each)))


def draw_trade_off(axes: Axes, chart: Chart, panel: Panel, looks: dict[str, Look]) -> None:
    heaps = list(split([row for rows in panel.series.values() for row in rows], "heap"))
    marks = []
    for _, name, rows in drawable(chart, panel):
        look = looks[name]
        x, y = numbers(rows, chart.value), numbers(rows, "throughput_percent")
        axes.plot(x, y, color=look.colour, linestyle=look.dashes, linewidth=0.9)
        sizes = [12 + 40 * (heaps.index(row["heap"]) + 0.5) / len(heaps) for row in rows]
        axes.scatter(x, y, sizes, look.colour, marker=look.marker, zorder=4)
        marks += [(number(row, chart.value), row, look.colour) for row in rows]
    throughput = replace(chart, value="throughput_percent")
    add_intervals(axes, throughput, marks)
    fit_value_axis(axes, throughput)
    use_log_scale(axes, axes.xaxis)


def draw_percentiles(axes: Axes, chart: Chart, panel: Panel, looks: dict[str, Look]) -> None:
    for _, name, rows in drawable(chart, panel):
        nines = [-math.log10(1 - percent / 100) for percent in numbers(rows, "percentile")]
        axes.plot(nines, numbers(rows, chart.value), markevery=[-1], **line_style(looks[name]))
    use_log_scale(axes, axes.yaxis)
    end = axes.get_xlim()[1]
    ticks = [0, 50, 90] if end < 3.5 else [0, 90]
    ticks_by_nines = [*ticks, *(100 - 10.0 ** (2 - nines) for nines in range(2, math.ceil(end), 1 + (end > 5)))]
    axes.set_xticks(
        [-math.log10(1 - tick / 100) for tick in ticks_by_nines], [f"{tick:.9g}" for tick in ticks_by_nines]
    )
    axes.set_xlim(0, end)


def draw_curves(axes: Axes, chart: Chart, panel: Panel, looks: dict[str, Look]) -> None:
    rises = []
    for place, name, rows in drawable(chart, panel):
        x, y, margins = (numbers(rows, column) for column in [chart.x, chart.value, chart.value + "_ci95"])
        axes.plot(x, y, markevery=(place % 4, 4), **line_style(looks[name]))
        if len(looks) <= 4:
            axes.fill_between(
                x,
                [a - b for a, b in zip(y, margins)],
                [a + b for a, b in zip(y, margins)],
                color=looks[name].colour,
                alpha=0.1,
                linewidth=0,
            )
        rises += [x[max(0, i - 3)] for i in range(1, len(y)) if y[i] > 0 and y[0] == 0]
    # Every curve is at zero for windows shorter than its longest pause.
    if rises:
        axes.set_xlim(min(rises), axes.dataLim.x1 * 1.15)
    use_log_scale(axes, axes.xaxis)
    axes.set_ylim(0, 102)


INTERVALS = "mean of the runs, with its 95% interval"


def bars(value: str, label: str, floor: float | None = 0) -> Chart:
    return Chart(draw_bars, value, label, key=INTERVALS, row_height=0.24, floor=floor)


def against_heap(value: str, label: str, floor: float | None = 0) -> Chart:
    return Chart(draw_against_heap, value, label, x_label="Heap (MB)", key=INTERVALS, panels_by="workload", floor=floor)


def sweep(value: str, label: str) -> Chart:
    return Chart(draw_sweep, value, label, key=INTERVALS, series_by="series")


def percentiles(what: str) -> Chart:
    return Chart(draw_percentiles, "time_ms", f"{what} (ms, log scale)", x_label="Percentile (%)")


def utilisation(label: str) -> Chart:
    return Chart(
        draw_curves,
        "utilisation_percent",
        label,
        "window_ms",
        "Window (ms, log scale)",
        "mean of the runs;  bands, with up to four configs: 95% intervals",
    )


CHARTS = {
    "pauses": Chart(
        draw_boxes,
        "p50_ms",
        "Pause (ms, log scale)",
        row_height=0.24,
        key="box: quartiles;  ○ median;  ◆ 99th percentile;  line: least to greatest",
    ),
    "pause-percentiles": percentiles("Pause"),
    "latency": percentiles("Time since due"),
    "service-time": percentiles("Service time"),
    "throughput": against_heap("throughput_percent", "Throughput (% of wall time)"),
    "wall-time": against_heap("wall_ms", "Wall time (ms)"),
    "cpu-time": against_heap("cpu_ms", "CPU time (ms)"),
    "collector-cost": against_heap("collector_cpu_ms", "Collector's CPU time (ms)"),
    "overhead-wall": against_heap("overhead", "Wall time (× lower bound)", floor=1),
    "overhead-cpu": against_heap("overhead", "CPU time (× lower bound)", floor=1),
    "sweep-wall": sweep("wall_ms", "Wall time (ms)"),
    "sweep-pause": sweep("pause_total_ms", "Total pause (ms)"),
    "trade-off": Chart(
        draw_trade_off,
        "pause_p99_ms",
        "Throughput (% of wall time)",
        key=INTERVALS,
        floor=None,
        x_label="99th percentile pause (ms, log scale)",
        panels_by="workload",
    ),
    "mmu": utilisation("MMU (%)"),
    "bmu": utilisation("BMU (%)"),
    "occupancy": Chart(
        draw_occupancy,
        "time_ms",
        "Time (ms)",
        row_height=0.42,
        least_height=1.8,
        wide=True,
        key="line: heap in use;  black: pauses;  tinted: concurrent phases",
    ),
    "phases": Chart(
        draw_phases,
        "share_percent",
        "Share of pause time (%)",
        row_height=0.34,
        wide=True,
        key="the three longest phases, from dark to light;  grey: the rest",
    ),
    "lifetimes": Chart(draw_curves, "alive_percent", "Alive (% of bytes)", "age_kb", "Age (KB allocated, log scale)"),
    "fragmentation": bars("peak_holes_percent", "Holes at their peak (% of heap)"),
    "memory": Chart(
        draw_memory,
        "peak_resident_mb",
        "Memory (MB)",
        row_height=0.24,
        key="bar: the heap's limit;  tall grey end: metadata;  ○ peak resident memory",
    ),
    "change-wall": bars("change_percent", "Change in wall time (%)", floor=None),
    "change-pause": bars("change_percent", "Change in total pause (%)", floor=None),
}

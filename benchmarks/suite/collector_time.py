"""The collectors' whole CPU time on the large programs, as `gclab compare` measures it."""

import csv
import json
import math
import shutil
from collections import defaultdict
from collections.abc import Callable
from statistics import geometric_mean, median
from typing import Any

from bench import PAGES, PRE_TOUCH, TWINS, Bench
from programs import REAL_PROGRAMS
from table import Table, number

Medians = dict[tuple[str, str], float]


def tuned(collector: str) -> dict[str, Any]:
    """Else a copying collector would pay for the page faults that the program takes under the others."""
    return {"name": collector, "collector": collector, "options": {"huge_pages": True, "pre_touch": True}}


def compare(bench: Bench, names: list[str], configs: list[dict[str, Any]], column: str,
            heap: str = "256m") -> Medians:
    """By workload and config, of one iteration."""
    file, results = bench.scratch / "experiment.json", bench.scratch / "results"
    workloads = [{"name": name, "base": f"{name}-large", "parameters": {"iterations": 1}} for name in names]
    file.write_text(json.dumps({"workloads": workloads, "configs": configs, "heaps": [heap], "runs": bench.rounds}))
    shutil.rmtree(results, ignore_errors=True)
    bench.run([str(bench.gclab), "compare", str(file), "--out", str(results)])
    return summarise(bench, "runs.csv", column, median)


def summarise(bench: Bench, file: str, column: str, summary: Callable[[list[float]], float]) -> Medians:
    """A column of one of the last comparison's files, by workload and config."""
    values = defaultdict(list)
    with (bench.scratch / "results" / file).open(newline="", encoding="utf-8-sig") as rows:
        for row in csv.DictReader(rows):
            values[row["workload"], row["config"]].append(float(row[column]))
    return {key: summary(each) for key, each in values.items()}


def against_twins(bench: Bench) -> None:
    """The collector's whole CPU time on the large programs: half that of JDK 25's twin, which has its JIT."""
    names, collectors = bench.chosen(REAL_PROGRAMS), bench.chosen(["generational", "parallel", "g1"])
    configs: list[dict[str, Any]] = []
    for name in collectors:
        flags = [f"-XX:+Use{TWINS.get(name, 'Serial')}GC", *PAGES, PRE_TOUCH]
        configs += [tuned(name),
                    {"name": f"twin of {name}", "hotspot": flags, "jdk": str(bench.jdks[25].resolve().parents[1])}]
    cpu = compare(bench, names, configs, "collector_cpu_ms")
    table = Table("The collector's CPU time in ms, and the twin's over it", "Program", *(f"`{c}`" for c in collectors))
    ratios = {(name, own): cpu[name, f"twin of {own}"] / cpu[name, own] for name in names for own in collectors}
    for name in names:
        table.row(name, *(f"{number(cpu[name, own])}: {table.times(ratios[name, own])}" for own in collectors))
    table.row("Geometric mean", *(table.times(geometric_mean(ratios[name, own] for name in names), 2)
                                  for own in collectors))


def generational_immixes(bench: Bench) -> None:
    """The generational Immixes on the large programs: half the collector's CPU time of immix."""
    names, collectors = bench.chosen(REAL_PROGRAMS), bench.chosen(["sticky-immix", "gen-immix"])
    configs = [tuned(name) for name in ["immix", *collectors]]
    for megabytes in (256, 128):
        cpu = compare(bench, names, configs, "collector_cpu_ms", f"{megabytes}m")
        table = Table(f"The collector's CPU time in ms on `immix` in {megabytes} MB, and that over each other's",
                      "Program", "`immix`", *(f"`{own}`" for own in collectors))
        ratios = {(name, own): cpu[name, "immix"] / cpu[name, own] for name in names for own in collectors}
        for name in names:
            table.row(name, number(cpu[name, "immix"]), *(table.times(ratios[name, own]) for own in collectors))
        table.row("Geometric mean", "", *(table.times(geometric_mean(ratios[name, own] for name in names), 2)
                                          for own in collectors))


def lxr_against_g1(bench: Bench) -> None:
    """lxr on the large programs in twice the minimum heap: g1's wall and CPU time, and half its p99 pause."""
    names = bench.chosen(REAL_PROGRAMS)
    configs = [tuned(name) for name in ["g1", "lxr"]]
    wall = compare(bench, names, configs, "wall_ms", "2x")
    cpu = summarise(bench, "runs.csv", "cpu_ms", median)
    tail = summarise(bench, "pauses.csv", "duration_ms", lambda each: sorted(each)[math.ceil(0.99 * len(each)) - 1])
    table = Table("`lxr` in ms, and `g1` over it", "Program", "Wall time", "CPU time", "99th-percentile pause")
    for name in names:
        table.row(name, *(f"{number(ms[name, 'lxr'])}: {ms[name, 'g1'] / ms[name, 'lxr']:.2f}x"
                          for ms in (wall, cpu, tail)))
    means = [geometric_mean(ms[name, "g1"] / ms[name, "lxr"] for name in names) for ms in (wall, cpu, tail)]
    table.row("Geometric mean", *(table.judged(f"{mean:.2f}x", mean >= least) for mean, least in zip(means, (1, 1, 2))))

"""What gclab's own logs, recordings, plug-ins, experiments and build cost."""

import csv
import json
import shutil
import time

import programs
from bench import Bench, ratio, typical, wall
from table import Table, number


def recording(bench: Bench) -> None:
    """The run time with each kind of output switched on, in a run with many short pauses."""
    program = programs.shape("words", 10 if bench.large else 1).in_heap(640 if bench.large else 64).with_flags("-Xmn1m")
    outputs = {
        "Counters for jstat, which are on by default": ["-XX:+UsePerfData"],
        "`-Xlog:gc*`": [f"-Xlog:gc*:file={bench.log}::filecount=0"],
        "`-Xlog:all=trace`": [f"-Xlog:all=trace:file={bench.log}::filecount=0"],
        "`-XX:+PrintGCDetails`": [f"-Xloggc:{bench.log}", "-XX:+PrintGCDetails"],
        "`-XX:GCStats`": [f"-XX:GCStats={bench.scratch / 'statistics.json'}"],
        "`-XX:GCHeapMap`": [f"-XX:GCHeapMap={bench.scratch / 'map.json'}"],
    }
    quiet = program.with_flags("-XX:-UsePerfData")
    variants = [quiet, *(quiet.with_flags(*flags) for flags in outputs.values())]
    plain, *recorded = bench.race(*(bench.ours("generational", each, logged=False) for each in variants), rounds=9)
    table = Table(f"Output switched on, in a run of {typical(plain, wall):.0f} ms", "Output", "Added time")
    for label, runs in zip(outputs, recorded):
        table.row(label, f"{ratio(runs, plain, wall) - 1:+.1%}")


def plugins(bench: Bench) -> None:
    """Copies of built-in collectors as plug-ins, and the time from an edit to the checker's verdict."""
    gclab = ["env", f"XDG_CACHE_HOME={bench.scratch / 'cache'}", str(bench.gclab)]
    java = programs.shape("trees", 2).in_heap(128).command_line(bench.scratch)
    workloads = {"native": ["run", "binary-trees", "--heap", "64m"], "Java": ["java", *java]}
    table = Table("A copy of a collector as a plug-in", "Collector", "Workload", "Built in, ms", "Added time")
    for name in bench.chosen(["generational", "ref-count"]):
        copy = shutil.copy(programs.ROOT / f"gc/collectors/{name.replace('-', '_')}.cc", bench.scratch)
        bench.run([*gclab, "check", copy, "--seeds", "1"])
        for label, (command, *words) in workloads.items():
            commands = ([*gclab, command, f"-XX:GCConfig={config}", *words] for config in (name, copy))
            built_in, plugin = bench.race(*commands, rounds=3 * bench.rounds)
            added = ratio(plugin, built_in, wall) - 1
            table.row(name, label, number(typical(built_in, wall)), table.judged(f"{added:+.1%}", added <= 0.03))

    table = Table("From an edit to the verdict of `gclab check`", "File", "Seconds")
    for file in ["course/sliding.cc", "course/solutions/generational.cc", "gc/collectors/generational.cc"]:
        edited = bench.scratch / "edited.cc"
        edited.write_text(f"{(programs.ROOT / file).read_text()}// {time.time()}\n")
        seconds = bench.run([*gclab, "check", str(edited)]).ms / 1000
        table.row(file, table.judged(number(seconds), seconds < 5))


def experiment(bench: Bench) -> None:
    """The time that `gclab compare` takes beyond its runs."""
    count = 1000 if bench.large else 100
    file, results = bench.scratch / "experiment.json", bench.scratch / "results"
    workload = {"name": "trees", "base": "binary-trees", "parameters": {"lasting_depth": 12, "nodes": 1_000_000}}
    plan = {"workloads": [workload], "configs": ["generational", "mark-sweep"], "heaps": ["16m"], "runs": count // 2}
    file.write_text(json.dumps(plan))
    shutil.rmtree(results, ignore_errors=True)
    whole = bench.run([str(bench.gclab), "compare", str(file), "--out", str(results)]).ms
    report = bench.run([str(bench.gclab), "report", str(results), "--out", str(bench.scratch / "report")]).ms
    with (results / "runs.csv").open(newline="", encoding="utf-8-sig") as rows:
        in_runs = sum(float(row["wall_ms"]) for row in csv.DictReader(rows))
    table = Table(f"`gclab compare` with {count} short runs", "Part", "ms")
    table.row("In the runs", number(in_runs))
    table.row("The report", number(report))
    table.row("All else, for each run", number(max(0, whole - report - in_runs) / count))


def build(bench: Bench) -> None:
    """A clean build of what scripts/build makes, with no compiler cache."""
    folder = str(bench.scratch / "build")
    options = ["-G", "Ninja", "-DCMAKE_CXX_COMPILER=clang++-19", "-DBUILD_TESTING=OFF"]
    configuring = bench.run(["cmake", "-S", str(programs.ROOT), "-B", folder, *options])
    compiling = bench.run(["cmake", "--build", folder, "--target", "cli/all", "vm/all"])
    table = Table("A clean build", "Seconds", "Largest compiler, MB")
    table.row(number((configuring.ms + compiling.ms) / 1000), number(compiling.peak_mb))

"""Makes up results from a seed, so that reports of any shape can be tried with no experiment.

    made_up.py NAME DIR    writes the sources of one of SOURCES into DIR, and prints them
"""

import csv
import itertools
import json
import random
import sys
from pathlib import Path

MB = 1 << 20
AWKWARD = '=</script></noscript><img src=x onerror="alert(1)"> & {x} $y\\ é'
# By collector: the program's slowness, a usual pause in ms, and the pauses of a run in a heap of twice the minimum.
HABITS = {
    "generational": (1.0, 0.8, 40), "copying": (1.11, 6, 14), "mark-sweep": (1.2, 9, 8), "mark-compact": (1.04, 25, 8),
    "parallel": (1.005, 0.6, 40), "cms": (1.1, 1.1, 45), "tri-color": (1.3, 0.08, 24), "g1": (1.15, 1.4, 30),
    "ref-count": (1.6, 0.5, 60), "immix": (1.06, 7, 9), "hotspot": (0.45, 3, 20), "epsilon": (0.98, 0, 0),
}
TEN = list(HABITS)[:10]
PARTS = ["concurrent_cpu_ms", "sweep_cpu_ms", "pretouch_cpu_ms", "pacing_cpu_ms", "barrier_cpu_ms"]
UNMEASURED = ["startup_ms", "startup_pause_ms", "load", "steal_ms", "involuntary_switches", "cpu_wait_ms",
              "max_heap_bytes", "latency_p99_ms"]
ERRORS = {"out-of-memory": (1, 'Exception in thread "main" java.lang.OutOfMemoryError: Java heap space\n'),
          "crash": (139, f"A fatal error: {AWKWARD}\n"), "timeout": (137, ""), "wrong-output": (0, "")}


def config(collector, name=None, slowness=1, **setting):
    setting = " ".join(f"{option}={value}" for option, value in setting.items())
    return {"config": f"{name or collector} {setting}".strip(), "collector": collector, "setting": setting,
            "slowness": slowness, "runtime": "hotspot 17" if collector == "hotspot" else "gclab"}


def statistics_of(chance, collector, work_ms, heap_bytes, multiple, slowness):
    _, usual, count = HABITS[collector]
    count = round(count * 2 / multiple)
    pauses, time = [], 0
    for _ in range(count):
        time += work_ms / (count + 1)
        ms = usual * slowness * chance.lognormvariate(0, 0.3)
        pauses.append({"start_ms": round(time, 3), "duration_ms": round(ms, 4), "kind": "Young", "cause": "Made up",
                       "used_before": int(heap_bytes * 0.9), "used_after": int(heap_bytes * chance.uniform(0.3, 0.4)),
                       "phases": {"Evacuate from roots": round(ms * 0.7, 4), "Scan dirty cards": round(ms * 0.2, 4)}})
        time += ms
    concurrent = [{"start_ms": pause["start_ms"] + pause["duration_ms"], "duration_ms": work_ms / count}
                  for pause in pauses[::8] if collector in ["cms", "g1", "tri-color"]]
    ages = [{"age_bytes": 1024 << i, "bytes": 512 << max(i, 1), "live_bytes": int((512 << max(i, 1)) * 0.7**i)}
            for i in range(14) if collector == "mark-compact"]
    return {"format": 2, "outcome": "ok", "wall_ms": time + work_ms / (count + 1), "pauses": pauses,
            "concurrent_phases": concurrent, "lifetimes": ages}


def requests_of(chance, collector, load):
    lines = ["due_ns,start_ns,end_ns"]
    for i in range(1200):
        due = i * 10**9 // load
        start = due + int(chance.expovariate(1) * HABITS[collector][1] * load * 300 * (1 + 20 * (i % 97 == 0)))
        lines.append(f"{due},{start},{start + int(chance.lognormvariate(12, 0.4))}")
    return "\n".join(lines) + "\n"


def write_run(place, chance, row, outcome, work_ms, multiple, slowness):
    """Returns what was measured."""
    place.mkdir(parents=True)
    collector = row["collector"]
    work_ms *= HABITS[collector][0] * slowness * chance.lognormvariate(0, 0.008)
    statistics = statistics_of(chance, collector, work_ms, row["heap_bytes"], multiple, slowness)
    status, errors = ERRORS.get(outcome, (0, ""))
    (place / "statistics.json").write_text(json.dumps(statistics))
    if outcome != "ok":
        (place / "stderr.txt").write_text(errors)
        (place / "stdout.txt").write_text("checksum 7\n")
    if row["offered_load"]:
        (place / "requests.csv").write_text(requests_of(chance, collector, row["offered_load"]))
    lengths, wall = [pause["duration_ms"] for pause in statistics["pauses"]], statistics["wall_ms"]
    parts = {part: wall * 0.02 * ((len(collector) + i) % 3) * chance.uniform(0.9, 1.1) for i, part in enumerate(PARTS)}
    return {
        "format": 2, "outcome": outcome, "exit_status": status, "timeout_seconds": 60, "attempts": 1,
        "starved": "false", "wall_ms": wall, "cpu_ms": wall + parts[PARTS[0]], "pauses": len(lengths),
        "collections": len(lengths), "pause_total_ms": sum(lengths), "pause_max_ms": max(lengths, default=0),
        "pause_cpu_ms": sum(lengths), "collector_cpu_ms": sum(lengths) + sum(parts.values()), **parts,
        "allocated_bytes": 900 * MB, "surviving_bytes": 80 * MB, "metadata_bytes": row["heap_bytes"] // 30,
        "peak_hole_bytes": row["heap_bytes"] // 50 * (len(collector) % 4), "output_digest": outcome,
        "peak_resident_bytes": int(row["heap_bytes"] + (18 + len(collector)) * MB * chance.uniform(0.99, 1.01)),
        "iteration_ms": " ".join(f"{wall * (1 + 0.5**i - 0.5**4):.3f}" for i in range(5)),
        **dict.fromkeys(UNMEASURED, ""),
    }


def results(folder, configs, workloads=("trees",), multiples=(2,), runs=5, loads=(0,), outcome=lambda row: "ok",
            title="Made-up results", own_heaps=False):
    chance, rows = random.Random(folder.name), []
    minimums = {workload: (8 + 4 * i) * MB for i, workload in enumerate(workloads)}
    for workload, load, multiple, each, run in itertools.product(workloads, loads, multiples, configs, range(runs)):
        setting = f"requests_per_second={load}" if load else ""
        row = {"workload": f"{workload} {setting}".strip(), "workload_setting": setting, "offered_load": load or "",
               "seed": 1, "heap": f"{multiple}x", "heap_bytes": int(multiple * minimums[workload]), "run": run + 1,
               "folder": f"runs/{len(rows)}", **each}
        work_ms = 1200 + minimums[workload] / MB * 50
        rows.append({**row, **write_run(folder / row["folder"], chance, row, outcome(row), work_ms, multiple,
                                        each["slowness"])})
    with open(folder / "runs.csv", "w", newline="") as file:
        table = csv.DictWriter(file, [column for column in rows[0] if column != "slowness"], extrasaction="ignore")
        table.writeheader()
        table.writerows({key: f"'{value}" if str(value).startswith("=") else value for key, value in row.items()}
                        for row in rows)
    own = {name: {each["config"]: least + i * MB for i, each in enumerate(configs)} for name, least in minimums.items()}
    (folder / "results.json").write_text(json.dumps({
        "format": 2, "title": title, "experiment": {}, "identity": {}, "planned_runs": len(rows), "timeout_seconds": 60,
        "descriptions": dict.fromkeys(workloads, "A made-up workload"), "minimum_heap_bytes": minimums, "choices": [],
        "own_minimum_heap_bytes": own if own_heaps else {}, "varying_outputs": [], "recipe": {},
        "provenance": {"cpu": "A made-up CPU", "cores": "2"}}))
    return [folder]


def thirty(folder):
    words = "hotspot -XX:+UnlockExperimentalVMOptions -XX:+Use{}GC -XX:+AlwaysPreTouch"
    flags = [config("hotspot", words.format(name), 1 + i / 9)
             for i, name in enumerate(["Serial", "Parallel", "G1", "Z", "Shenandoah"])]
    tuned = [config(name, f"{name}-{slowness}", slowness) for name in TEN[:7] for slowness in [1.1, 1.3]]
    return results(folder, [*map(config, [*TEN, "epsilon"]), *flags, *tuned], ["trees", "h2"], runs=3)


def sweep(folder):
    settings = itertools.product(enumerate(["512k", "1m", "2m", "4m"]), [1, 4, 15], [2, 8])
    configs = [config("generational", None, 1.5 - i / 9 + age / 60 + ratio / 50, nursery=size, survivor_ratio=ratio,
                      max_tenuring_threshold=age) for (i, size), age, ratio in settings]
    return results(folder, configs, runs=3)


def failures(folder):
    def outcome(row):
        if row["heap"] == "1.5x" and (row["config"] == "copying" or row["workload"] == "h2"):
            return "out-of-memory"
        return {(AWKWARD, 1): "crash", ("g1", 2): "timeout", ("cms", 3): "wrong-output"}.get(
            (row["config"], row["run"]) if row["workload"] == "trees" and row["heap"] == "3x" else None, "ok")

    configs = [*map(config, ["generational", "copying", "g1", "cms"]), config("immix", AWKWARD)]
    return results(folder, configs, ["trees", "h2", AWKWARD], [1.5, 2, 3], 3, outcome=outcome, title=AWKWARD)


def two_folders(folder):
    before = results(folder / "before", [*map(config, TEN[:3])], ["trees", "h2"])
    return before + results(folder / "after", [config(TEN[0], slowness=0.8), *map(config, TEN[1:3])], ["trees", "h2"],
                            outcome=lambda row: "crash" if (row["config"], row["workload"]) == (TEN[2], "h2") else "ok")


def logs(folder):
    folder.mkdir(parents=True)
    chance = random.Random(1)
    for name, usual, count in [("Serial", 9, 300), ("Parallel", 5, 400), ("G1", 2, 3000)]:
        lines, end = [f"[0.003s][info][gc] Using {name}"], 0
        for i in range(count):
            ms = usual * chance.lognormvariate(0, 0.5)
            end += chance.uniform(20, 40) / count + ms / 1000
            sizes = f"{100 + i % 20}M->{20 + i % 20}M(128M)"
            lines.append(f"[{end:.3f}s][info][gc] GC({i}) Pause Young (Allocation Failure) {sizes} {ms:.3f}ms")
        (folder / f"{name.lower()}.log").write_text("\n".join(lines) + "\n")
    return sorted(folder.iterdir())


SOURCES = {
    "single-runs": lambda folder: results(folder, [*map(config, TEN[:2])], runs=1),
    "two": lambda folder: results(folder, [*map(config, TEN[:2])]),
    "ten": lambda folder: results(folder, [*map(config, TEN)], ["trees", "h2"], [2, 4], 6, own_heaps=True),
    "thirty": thirty,
    "sweep": sweep,
    "loads": lambda folder: results(folder, [*map(config, TEN[5:8])], ["shop"], runs=3, loads=[500, 1000, 2000]),
    "failures": failures,
    "two-folders": two_folders,
    "logs": logs,
    "10000-runs": lambda folder: results(folder, [*map(config, TEN)], [f"w{i}" for i in range(20)],
                                         [1 + i / 4 for i in range(10)]),
}

if __name__ == "__main__":
    print(*SOURCES[sys.argv[1]](Path(sys.argv[2])))

#!/usr/bin/python3
"""Measures whether g1 and tri-color keep their pause goals on the six heap shapes. Run it on a quiet machine.

A percentile is the nearest rank over the pauses of all runs. Stalls are pauses, and those that overlap count as one.
The exit status is 1 if a goal is missed.
"""

import argparse
import json
import math
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

SHAPES = ["trees", "cache", "index", "graph", "queue", "buffers"]


@dataclass
class Goal:
    options: dict[str, float]
    percentile: int
    limit_ms: float


GOALS = {"g1": Goal({"max_pause_ms": 10}, 90, 10), "tri-color": Goal({}, 99, 1)}


def merged_durations(statistics: Path) -> list[float]:
    intervals: list[list[float]] = []
    pauses = json.loads(statistics.read_text())["pauses"]
    for start, duration in sorted((pause["start_ms"], pause["duration_ms"]) for pause in pauses):
        if intervals and start <= intervals[-1][1]:
            intervals[-1][1] = max(intervals[-1][1], start + duration)
        else:
            intervals.append([start, start + duration])
    return [end - start for start, end in intervals]


def measure(options: argparse.Namespace, collector: str, shape: str, scratch: Path) -> list[float]:
    config, statistics = scratch / "config.json", scratch / "statistics.json"
    heap = {"initial": options.heap, "max": options.heap}
    config.write_text(json.dumps({"collector": collector, "heap": heap, "options": GOALS[collector].options}))
    pauses = []
    for _ in range(options.runs):
        command = [options.gclab, "run", f"shape-{shape}", "--config", config, "--heap", options.heap]
        done = subprocess.run([*command, "--stats", statistics], capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"shape-{shape} failed on {collector}:\n{done.stderr}")
        pauses += merged_durations(statistics)
    return sorted(pauses)


def report(shape: str, goal: Goal, pauses: list[float]) -> bool:
    if not pauses:
        print(f"{shape:10}{0:8}")
        return True
    rank = pauses[math.ceil(len(pauses) * goal.percentile / 100) - 1]
    within = 100 * sum(pause <= goal.limit_ms for pause in pauses) / len(pauses)
    kept = rank <= goal.limit_ms
    verdict = "" if kept else "  missed"
    print(f"{shape:10}{len(pauses):8}{within:9.1f}%{rank:10.3f}{pauses[-1]:10.3f}{verdict}", flush=True)
    return kept


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--collector", action="append", choices=list(GOALS), help="only this one")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--heap", default="192m")
    parser.add_argument("--gclab", type=Path, default=Path(__file__).resolve().parent.parent / "build/bin/gclab")
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    if not options.gclab.exists():
        parser.error(f"{options.gclab} does not exist: run scripts/build")
    kept = True
    with tempfile.TemporaryDirectory() as scratch:
        for collector in options.collector or GOALS:
            goal = GOALS[collector]
            print(f"{collector}: {goal.percentile}% of pauses within {goal.limit_ms} ms, in {options.heap}")
            print(f"{'shape':10}{'pauses':>8}{'within':>10}{f'p{goal.percentile} ms':>10}{'max ms':>10}")
            for shape in SHAPES:
                kept &= report(shape, goal, measure(options, collector, shape, Path(scratch)))
    return 0 if kept else 1


if __name__ == "__main__":
    sys.exit(main())

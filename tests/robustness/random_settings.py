"""Draws legal settings from the option table, and runs each through gclab check, a synthetic workload and Java.

Each must run right, be refused with a message, or run out of memory. The exit status is 1 if any does something else.
"""

import argparse
import functools
import json
import math
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from support import CLASS_PATH, GCLAB, OUT_OF_MEMORY, listed_configs

KB, MB = 1 << 10, 1 << 20
UNITS = {"k": KB, "m": MB, "g": 1 << 30}
# It is there to show students a lost object.
WRONG_ON_PURPOSE = {"barrier": "none"}
SYNTHETIC = ["mutator", "--set=allocations=60000", "--set=live_size=30k", "--set=short_lifetime=20", "--set=threads=3"]
TIMEOUT_SECONDS = 300


def number_of(text):
    return float(text[:-1]) * UNITS[text[-1]] if text[-1] in UNITS else float(text)


def spread(choose, low, high):
    """As likely in each order of magnitude."""
    return low + math.expm1(choose.uniform(0, math.log1p(high - low)))


def draw_value(choose, option, heap):
    if " to " not in option["range"]:
        word = choose.choice([w for w in option["range"].split(", ") if w != WRONG_ON_PURPOSE.get(option["name"])])
        return {"true": True, "false": False}.get(word, word)
    low, high = map(number_of, option["range"].split(" to "))
    if option["range"][-1] in UNITS:
        power_of_two = 1 << choose.randrange(8, heap.bit_length())
        return int(min(high, choose.choice([low, high, heap, choose.uniform(low, heap), power_of_two, power_of_two])))
    value = choose.choice([low, low + 1, high - 1, high, choose.uniform(low, high), spread(choose, low, high)])
    return value if "." in option["range"] + option["default"] else round(value)


def draw_config(choose, collector, smallest, largest):
    heap = choose.choice([smallest, *(smallest + int(spread(choose, 0, (largest - smallest) / smallest) * smallest)
                                      for _ in range(5))])
    share = choose.choice([0.15, 0.4, 0.8])
    options = {option["name"]: draw_value(choose, option, heap)
               for option in collector["options"] if choose.random() < share}
    # Most draws of these pairs would be refused.
    for low, high in [("min_free_percent", "max_free_percent"), ("min_young_percent", "max_young_percent")]:
        if (low in options or high in options) and choose.random() < 0.9:
            options[low], options[high] = sorted([options.get(low, 0), options.get(high, 100)])
    initial = choose.choice([heap, 64 * KB, choose.randint(64 * KB, heap)])
    return {"collector": collector["collector"], "heap": {"initial": initial, "max": heap}, "options": options}


def without_heavy_stress(config):
    """A verified collection at every allocation would make a program take hours."""
    if config["options"].get("stress"):
        config["options"]["stress"] = max(config["options"]["stress"], 5000)
    return config


def without_leaks(config):
    """The checker is right to fail reference counting that has no backup trace."""
    config["options"].pop("backup_trace", None)
    return config


def execute(*words):
    return subprocess.run([GCLAB, *words], capture_output=True, encoding="utf-8", errors="replace",
                          timeout=TIMEOUT_SECONDS)


@functools.cache
def checksum_on_malloc():
    return execute("run", *SYNTHETIC, "--malloc").stdout


def outcome_of(result, refusal_status, is_right):
    if result.returncode == 0 and is_right:
        return "right"
    output = result.stdout + result.stderr
    if result.returncode == OUT_OF_MEMORY or (result.returncode == 1 and "OutOfMemoryError" in output):
        return "out of memory"
    if result.returncode == refusal_status and result.stderr.startswith("gclab: ") and "\tat " not in result.stderr:
        return "refused"
    return "FAULT"


def trials(seed, collector, file):
    """Each is a name, a config, a command, the status of a refusal, and a test of the output."""
    choose = random.Random(seed)
    yield ("check", without_leaks(draw_config(choose, collector, 64 * KB, 4 * MB)),
           ["check", file, f"--seed={seed * 2 + 1}", "--seeds=2", f"--timeout={TIMEOUT_SECONDS // 3}"], 2,
           lambda output: "passes" in output)
    yield ("run", without_heavy_stress(draw_config(choose, collector, 64 * KB, 8 * MB)),
           ["run", *SYNTHETIC, "--config", file], 2, lambda output: output == checksum_on_malloc())
    smallest = choose.choice([64 * KB, 2 * MB, 8 * MB, 12 * MB])
    yield ("java", without_heavy_stress(draw_config(choose, collector, smallest, 40 * MB)),
           ["java", f"-XX:GCConfig={file}", *CLASS_PATH, "Soak", "2", "100"], 1,
           lambda output: len(output.splitlines()) == 2)


def try_seed(seed, collector, file, tally, is_verbose):
    for name, config, words, refusal_status, is_right in trials(seed, collector, str(file)):
        file.write_text(json.dumps(config), encoding="utf-8")
        try:
            result = execute(*words)
            outcome = outcome_of(result, refusal_status, is_right(result.stdout))
            details = f"status {result.returncode}\n{result.stdout[:1500]}{result.stderr[:3000]}"
        except subprocess.TimeoutExpired:
            outcome, details = "FAULT", f"no end within {TIMEOUT_SECONDS} s"
        tally[name, outcome] += 1
        if outcome == "refused" and is_verbose:
            print(f"Seed {seed}: {result.stderr}", end="")
        if outcome == "FAULT":
            print(f"Seed {seed}: gclab {' '.join(words)}\nwith {json.dumps(config)}\n{details}\n", flush=True)


def main():
    parser = argparse.ArgumentParser(prog="scripts/test-settings", description=__doc__)
    parser.add_argument("seeds", nargs="?", type=int, default=1000, help="each gives three settings; 1000 by default")
    parser.add_argument("--seed", type=int, default=0, help="the first; the collectors take turns")
    parser.add_argument("--verbose", action="store_true", help="prints each refusal")
    options = parser.parse_args()
    collectors = [config for config in listed_configs() if config["name"] == config["collector"]]
    tally = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(options.seed, options.seed + options.seeds):
            try_seed(seed, collectors[seed % len(collectors)], Path(folder, "config.json"), tally, options.verbose)
    for (name, outcome), count in sorted(tally.items()):
        print(f"{name:<7}{outcome:<15}{count:>6}")
    return 1 if any(outcome == "FAULT" for _, outcome in tally) else 0


if __name__ == "__main__":
    sys.exit(main())

"""Soaks collectors on a threaded Java program that checks its own data, in a tight heap, with verification on.

A collector fails if it crashes, hangs, gives wrong data or runs out of memory, or if its heap after a collection or
its resident memory grows. Growth is the median of the last quarter of the rounds, less that of the second quarter.
The exit status is 1 if any fails.
"""

import argparse
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from support import CLASS_PATH, GCLAB, OUT_OF_MEMORY, listed_configs

ROUNDS = 20
MB = 1 << 20
HEAP_GROWTH_MB, RESIDENT_GROWTH_MB = 0.5, 16
COLUMNS = "{:<21}{:>8}{:>11}{:>9}{:>9}{:>8}{:>13}{:>8}  {}"


def wait_or_dump_threads(process, seconds):
    """Returns whether it ended by itself."""
    try:
        process.wait(seconds)
        return True
    except subprocess.TimeoutExpired:
        process.send_signal(signal.SIGQUIT)
        time.sleep(1)
        process.kill()
        process.wait()
        return False


def level_and_growth(samples):
    if len(samples) < ROUNDS:
        return 0, 0
    last = median(samples[-ROUNDS // 4:]) / MB
    return last, last - median(samples[ROUNDS // 4:ROUNDS // 2]) / MB


def fault_of(ended, status, rounds, heap_growth, resident_growth):
    faults = {"hang": not ended, "crash": status < 0, "out of memory": status == OUT_OF_MEMORY,
              "wrong output": status != 0 or rounds != ROUNDS}
    leaks = {"heap leak": heap_growth > HEAP_GROWTH_MB, "native leak": resident_growth > RESIDENT_GROWTH_MB}
    return next((name for name, found in faults.items() if found), ", ".join(filter(leaks.get, leaks)))


def soak(config, options, flags):
    """Prints a row of the table, and returns what the program printed if it failed."""
    seconds = options.minutes * 60
    with tempfile.TemporaryDirectory() as folder:
        output, log = Path(folder, "output"), Path(folder, "gc.log")
        command = [GCLAB, "java", f"-XX:GCConfig={config}", f"-Xms{options.heap}", f"-Xmx{options.heap}",
                   "-XX:+VerifyBeforeGC", "-XX:+VerifyAfterGC", f"-Xlog:gc:file={log}::filecount=0", *flags,
                   *CLASS_PATH, "Soak", str(ROUNDS), str(round(seconds * 1000 / ROUNDS))]
        start = time.monotonic()
        with output.open("w") as sink:
            process = subprocess.Popen(command, stdout=sink, stderr=sink)
        ended = wait_or_dump_threads(process, seconds + options.grace)
        text = output.read_text(encoding="utf-8", errors="replace")
        pauses = log.read_bytes().count(b" Pause ") if log.exists() else 0
    rounds = [[int(word) for word in line.split()] for line in text.splitlines() if line.replace(" ", "").isdigit()]
    heap, resident = (level_and_growth([line[column] for line in rounds]) for column in (1, 2))
    fault = fault_of(ended, process.returncode, len(rounds), heap[1], resident[1])
    print(COLUMNS.format(config, f"{time.monotonic() - start:.0f}", sum(line[0] for line in rounds), pauses,
                         f"{heap[0]:.1f}", f"{heap[1]:+.2f}", f"{resident[0]:.1f}", f"{resident[1]:+.1f}",
                         fault or "ok"), flush=True)
    return f"\n{' '.join(command)}\n{text}" if fault else ""


def main():
    parser = argparse.ArgumentParser(prog="scripts/soak", description=__doc__, allow_abbrev=False,
                                     epilog="Other words go to gclab java, as -XX:ParallelGCThreads=4 does.")
    parser.add_argument("minutes", nargs="?", type=float, default=10, help="for each collector; the default is 10")
    parser.add_argument("--config", action="append", help="only this one; it may be repeated")
    parser.add_argument("--heap", default="12m", help="the default is 12m")
    parser.add_argument("--jobs", type=int, help="how many run side by side; the default is all")
    parser.add_argument("--grace", type=float, default=180, help="the seconds past its time that make a run a hang")
    options, flags = parser.parse_known_args()
    configs = options.config or [config["name"] for config in listed_configs() if config["name"] != "epsilon"]
    print(COLUMNS.format("config", "seconds", "steps", "pauses", "heap MB", "growth", "resident MB", "growth",
                         "result"), flush=True)
    with ThreadPoolExecutor(options.jobs or len(configs)) as pool:
        failures = "".join(pool.map(lambda config: soak(config, options, flags), configs))
    if not options.config:
        print("epsilon never collects, so it cannot be soaked.")
    print(failures, end="", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())

"""Runs commands side by side, and reads their time, memory and pauses."""

import os
import re
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from programs import Program

TWINS = {"parallel": "Parallel", "g1": "G1", "cms": "ConcMarkSweep"}
# Both sides get these. For pauses the heap is touched first, or they would be mostly page faults.
PAGES = ["-XX:+UseTransparentHugePages"]
PRE_TOUCH = "-XX:+AlwaysPreTouch"
UNIFIED_PAUSE = re.compile(r"GC\(\d+\) (Pause .*) ([\d.]+)ms$", re.M)
CLASSIC_PAUSE = re.compile(r"\[((?:Full )?GC .*), ([\d.]+) secs\]$", re.M)


class FailedRun(Exception):
    def __init__(self, command: Sequence[str], what: str) -> None:
        super().__init__(f"`{' '.join(command)}` {what}")


@dataclass
class Run:
    ms: float
    peak_mb: float
    output: str
    pauses: list[tuple[str, float]]  # The log's name for each, and its milliseconds.

    def pause_times(self) -> list[float]:
        return [ms for _, ms in self.pauses]

    def times_after_setup(self) -> list[float]:
        """Of the pauses that follow the first System.gc(), which ends the set-up of a case of Extremes.java."""
        first = next(i for i, (name, _) in enumerate(self.pauses) if "Full" in name and "System.gc()" in name)
        return self.pause_times()[first + 1:]


Figure = Callable[[Run], float]


def wall(run: Run) -> float:
    return run.ms


def peak_memory(run: Run) -> float:
    return run.peak_mb


def total_pause(run: Run) -> float:
    return sum(run.pause_times())


def longest_pause(run: Run) -> float:
    return max(run.pause_times(), default=0)


def typical(runs: Iterable[Run], figure: Figure) -> float:
    return median(map(figure, runs))


def ratio(theirs: Sequence[Run], ours: Sequence[Run], figure: Figure) -> float:
    """The median over the rounds, so that a slow spell of the machine touches both sides alike."""
    return median(figure(a) / max(figure(b), 1e-3) for a, b in zip(theirs, ours))


@dataclass
class Bench:
    gclab: Path
    jdks: dict[int, Path]  # The `java` of each release.
    scratch: Path
    rounds: int
    large: bool
    only: list[str]

    def chosen(self, names: Sequence[str]) -> list[str]:
        """Those of the names that --only has, or all if it has none of them."""
        return [name for name in names if name in self.only] or list(names)

    @property
    def log(self) -> Path:
        return self.scratch / "gc.log"

    def ours(self, config: str, program: Program, logged: bool = True) -> list[str]:
        logging = [f"-Xlog:gc:file={self.log}::filecount=0"] if logged else []
        flags = [f"-XX:GCConfig={config}", *PAGES, *logging]
        return [str(self.gclab), "java", *flags, *program.command_line(self.scratch)]

    def theirs(self, release: int, config: str, program: Program, logged: bool = True) -> list[str]:
        """HotSpot's interpreter, with the twin of that collector and its smallest headers."""
        logging = [f"-Xloggc:{self.log}" if release == 8 else f"-Xlog:gc:file={self.log}::filecount=0"]
        flags = ["-Xint", f"-XX:+Use{TWINS.get(config, 'Serial')}GC", *PAGES, *(logging if logged else [])]
        flags += ["-XX:+UseCompactObjectHeaders"] if release >= 25 else []
        return [str(self.jdks[release]), *flags, *program.command_line(self.scratch)]

    def run(self, command: Sequence[str]) -> Run:
        self.log.write_text("")
        output, errors = self.scratch / "output", self.scratch / "errors"
        with output.open("w") as to_output, errors.open("w") as to_errors:
            start = time.perf_counter()
            child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=to_output, stderr=to_errors)
            _, status, usage = os.wait4(child.pid, 0)
            ms = (time.perf_counter() - start) * 1000
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            raise FailedRun(command, f"ended with status {child.returncode}:\n{errors.read_text()[-2000:]}")
        log = self.log.read_text()
        pauses = [(name, float(duration)) for name, duration in UNIFIED_PAUSE.findall(log)]
        pauses += [(name, float(seconds) * 1000) for name, seconds in CLASSIC_PAUSE.findall(log)]
        return Run(ms, usage.ru_maxrss / 1024, output.read_text(), pauses)

    def race(self, *commands: Sequence[str], rounds: int = 0, same_output: bool = True) -> list[list[Run]]:
        """Each command's runs. The commands take turns, and must all print the same."""
        runs: list[list[Run]] = [[] for _ in commands]
        for _ in range(rounds or self.rounds):
            for command, own_runs in zip(commands, runs):
                own_runs.append(self.run(command))
                if same_output and own_runs[-1].output != runs[0][0].output:
                    raise FailedRun(command, f"printed {own_runs[-1].output!r}, not {runs[0][0].output!r}")
        return runs

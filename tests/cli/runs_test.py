"""That the row of one run is true: its outcome, its heap, its measured phase and its noise."""

import os
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from support import GCLAB, ROOT, Case

JDK = Path(os.environ["HOTSPOT"]).parent
SERIAL = {"name": "serial", "hotspot": ["-XX:+UseSerialGC"]}
BOTH = ["generational", SERIAL]
MB = 1 << 20


def javac(classes, *sources):
    subprocess.run([JDK / "javac", "-J-XX:TieredStopAtLevel=1", "-d", classes, *sources], check=True)


def wait_until(holds):
    deadline = time.monotonic() + 120
    while not holds():
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.01)


class WithSubject(Case):
    @classmethod
    def setUpClass(cls):
        classes = tempfile.TemporaryDirectory()
        cls.addClassCleanup(classes.cleanup)
        cls.classes = classes.name
        javac(cls.classes, ROOT / "tests/cli/programs/Subject.java", ROOT / "workloads/java/gclab/Measure.java")

    def subject(self, *arguments, flags=(), **more):
        return {"name": arguments[0], "java": [*flags, "-cp", self.classes, "Subject", *arguments], **more}

    def start(self, workload):
        design = {"workloads": [workload], "configs": ["copying"], "heaps": ["16m"], "runs": 1}
        self.write("design/experiment.json", design)
        process = subprocess.Popen([GCLAB, "compare", "design/experiment.json", "--out", "out", "--no-figures"],
                                   cwd=self.folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                                   process_group=0,
                                   preexec_fn=lambda: [signal.signal(each, signal.SIG_DFL)
                                                       for each in (signal.SIGINT, signal.SIGTSTP)])
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process


class Outcomes(WithSubject):
    def test_a_thread_that_dies_for_want_of_memory_decides(self):
        expected = {"worker-dies": "out-of-memory", "main-waits": "out-of-memory", "gives-up": "out-of-memory",
                    "catches": "ok"}
        workloads = [*map(self.subject, expected),
                     self.subject("catches", flags=["-XX:+ExitOnOutOfMemoryError"], name="exits"),
                     self.subject("says", "java.lang.OutOfMemoryError: No space left on device")]
        expected |= {"exits": "out-of-memory", "says": "ok"}
        self.compare(workloads=workloads, configs=BOTH, heaps=["12m"])
        self.assertEqual([(run["workload"], run["outcome"]) for run in self.rows("out/runs.csv")],
                         [(each["name"], expected[each["name"]]) for each in workloads for _ in BOTH])

    def test_gclab_sees_it_through_a_handler_and_in_the_search_for_the_minimum_heap(self):
        self.compare(workloads=[self.subject("own-handler")], configs=["mark-sweep"], heaps=["12m"])
        self.assertEqual(self.outcomes("config"), {"mark-sweep": "out-of-memory"})
        self.compare(workloads=[self.subject("needs-8m")], configs=["mark-compact"], heaps=["1x"], out="least")
        self.assertTrue(8 * MB < int(self.rows("least/runs.csv")[0]["heap_bytes"]) < 12 * MB)

    def test_the_heap_is_that_of_the_row(self):
        self.environment = dict.fromkeys(["_JAVA_OPTIONS", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"], "-Xmx512m")
        workload = self.subject("heap", flags=["-XX:MaxRAMPercentage=3"], check_output=False)
        configs = ["mark-compact", {"name": "G1", "hotspot": ["-XX:+UseG1GC"]}]
        for out, heaps in {"given": {"heaps": ["16m"]}, "own": {}}.items():
            result = self.compare(workloads=[workload], configs=configs, out=out, **heaps)
            self.assertIn("without _JAVA_OPTIONS", result.stderr)
            for run in self.rows(f"{out}/runs.csv"):
                had = int(self.text(f"{out}/{run['folder']}/stdout.txt"))
                self.assertAlmostEqual(had / int(run["heap_bytes"]), 1, delta=0.01)
                self.assertAlmostEqual(had / int(run["max_heap_bytes"]), 1, delta=0.01)


class Interruptions(WithSubject):
    def test_no_descendant_outlives_its_run(self):
        file = self.folder / "design/pid"
        for ending in ["return", signal.SIGINT, signal.SIGKILL]:
            with self.subTest(ending):
                # An orphan in a session of its own.
                script = "(setsid sleep 1000 & echo $! > new; mv new pid)"
                script += "" if ending == "return" else "; sleep 1000"
                process = self.start(self.subject("runs", script))
                wait_until(file.exists)
                if ending != "return":
                    os.killpg(process.pid, ending)
                process.wait()
                wait_until(lambda: not Path("/proc", file.read_text().strip()).exists())
                file.unlink()
                (self.folder / "out").rename(self.folder / f"out-{ending}")

    def test_a_suspended_run_is_made_again(self):
        for how in [signal.SIGTSTP, signal.SIGSTOP]:
            with self.subTest(how):
                # The first attempt would never end.
                process = self.start(self.subject("runs", f"if mkdir once{how:d}; then sleep 1000; fi"))
                wait_until((self.folder / f"design/once{how:d}").exists)
                os.killpg(process.pid, how)
                os.waitpid(process.pid, os.WUNTRACED)
                os.killpg(process.pid, signal.SIGCONT)
                self.assertEqual(process.wait(), 0)
                [run] = self.rows("out/runs.csv")
                self.assertEqual(run["outcome"], "ok")
                self.assertGreater(int(run["attempts"]), 1)
                (self.folder / "out").rename(self.folder / f"out-{how}")

    def test_a_machine_that_stays_busy_costs_two_more_runs(self):
        pinned = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
        for _ in range(2):
            rival = subprocess.Popen([*pinned, "sh", "-c", "while :; do :; done"])
            self.addCleanup(rival.wait)
            self.addCleanup(rival.kill)
        self.write("it.json", {"workloads": [self.subject("spins")], "configs": ["copying"], "runs": 2})
        self.gclab("compare", "it.json", "--out", "out", "--no-figures", under=pinned)
        runs = self.rows("out/runs.csv")
        self.assertEqual([(run["starved"], run["attempts"]) for run in runs], [("true", "3"), ("true", "1")])
        for run in runs:
            self.assertGreater(float(run["load"]), 0.3)
            self.assertGreater(float(run["cpu_wait_ms"]), 100)
            self.assertGreater(int(run["involuntary_switches"]), 0)


class Phase(WithSubject):
    def test_figures_are_those_of_the_marked_phase(self):
        workloads = [self.subject("phases", how, name=how) for how in ["class", "late lines"]]
        self.compare(workloads=workloads, configs=BOTH, heaps=["16m"])
        for run in self.rows("out/runs.csv"):
            with self.subTest(workload=run["workload"], config=run["config"]):
                marks = dict(line.split("=") for line in self.text(f"out/{run['folder']}/stderr.txt").split())
                length = int(marks["gclab.measured_to_ns"]) - int(marks["gclab.measured_from_ns"])
                self.assertAlmostEqual(float(run["wall_ms"]), length / 1e6, delta=0.01)
                self.assertGreater(float(run["startup_ms"]), 350)
                self.assertAlmostEqual(float(run["allocated_bytes"]) / MB, 200, delta=12)
                # The thread has 250 ms of the process's 950, and HotSpot's other threads add theirs.
                self.assertTrue(220 < float(run["cpu_ms"]) < 450, run["cpu_ms"])
                self.assertLess(float(run["collector_cpu_ms"]), float(run["cpu_ms"]))
                pauses = self.text(f"out/{run['folder']}/gc.log").count("->")
                self.assertTrue(0 < int(run["collections"]) < pauses / 4)

    def test_hotspot_has_concurrent_cpu_time(self):
        configs = [SERIAL, {"name": "Z", "hotspot": ["-XX:+UseZGC"]}]
        self.compare(workloads=[self.subject("phases", "class")], configs=configs, heaps=["64m"])
        serial, z = self.rows("out/runs.csv")
        self.assertEqual(float(serial["concurrent_cpu_ms"]), 0)
        self.assertTrue(0 < float(z["concurrent_cpu_ms"]) <= float(z["collector_cpu_ms"]) < float(z["cpu_ms"]), z)

    def test_a_marker_that_makes_no_sense_is_an_error(self):
        for number, (lines, cause) in enumerate({"gclab.measured_from_ns=soon": '"soon", and not a number',
                                                 "gclab.measured_from_ns=5": "before the start of the run",
                                                 "gclab.measured_to_ns=NOW": "has no gclab.measured_from_ns"}.items()):
            result = self.compare(workloads=[self.subject("says", lines)], configs=["g1"], out=str(number), status=2)
            self.assertIn(cause, result.stderr)

    def test_requests_are_those_of_the_phase(self):
        self.compare(workloads=[self.subject("requests")], configs=BOTH, heaps=["16m"])
        self.assertEqual([row["latency_count"] for row in self.rows("out/summary.csv")], ["7", "7"])
        self.assertEqual([float(run["latency_p99_ms"]) for run in self.rows("out/runs.csv")], [3, 3])

        self.write("serves.json", self.subject("requests"))
        self.gclab("run", "serves.json", "--requests", "r.csv")
        self.write("idle.json", self.subject("heap"))
        self.assertIn("Measure.java", self.gclab("run", "idle.json", "--requests", "r.csv", status=2).stderr)
        self.assertEqual(len(self.rows("r.csv")), 7)

    def test_a_driver_times_its_last_iteration(self):
        workload = {"name": "js", "base": "jackson", "parameters": {"batches": 2, "iterations": 3}}
        self.compare(workloads=[workload], configs=["generational"], heaps=["32m"])
        [run] = self.rows("out/runs.csv")
        times = [float(each) for each in run["iteration_ms"].split()]
        self.assertEqual(len(times), 3)
        self.assertAlmostEqual(times[-1], float(run["wall_ms"]), delta=0.01)
        self.assertGreater(float(run["startup_ms"]), times[0] + times[1])


class Suites(Case):
    """On mocks that load and call a plug-in as each release does."""

    def build(self):
        javac(self.folder / "classes", *(ROOT / "tests/cli/programs/suites").glob("*.java"))
        (self.folder / "design").mkdir()
        opens = "Add-Opens: java.base/java.la\n ng\n"
        for name, main, folder, more in [("9.12", "Harness", "", ""), ("9.12-MR1", "Harness", "harness/", ""),
                                         ("23.11", "Harness", "", opens), ("ren", "Launcher", "", "")]:
            with ZipFile(self.folder / f"design/{name}.jar", "w", ZIP_DEFLATED) as jar:
                jar.writestr("META-INF/MANIFEST.MF", f"Main-Class: {main}\nImplementation-Version: {name}\n{more}")
                jar.writestr("harness/", "")
                for file in (self.folder / "classes").rglob("*.class"):
                    entry = str(file.relative_to(self.folder / "classes"))
                    jar.write(file, folder + entry if entry.startswith("org/dacapo") else entry)

    def test_a_benchmark_is_one_line(self):
        self.build()
        self.write("design/scratch/mine.txt", "kept")
        workloads = [{"dacapo": f"{release}.jar", "benchmark": release} for release in ["9.12", "9.12-MR1", "23.11"]]
        workloads.append({"renaissance": "ren.jar", "benchmark": "scrabble", "parameters": {"iterations": 2}})
        self.compare(workloads=workloads, configs=BOTH, heaps=["16m"])
        runs = self.rows("out/runs.csv")
        self.assertEqual([(run["workload"], run["outcome"], len(run["iteration_ms"].split())) for run in runs[::2]],
                         [("dacapo-9.12", "ok", 5), ("dacapo-9.12-MR1", "ok", 5), ("dacapo-23.11", "ok", 5),
                          ("renaissance-scrabble", "ok", 2)])
        for run in runs:
            self.assertAlmostEqual(float(run["iteration_ms"].split()[-1]), float(run["wall_ms"]), delta=0.01)

        self.write("design/one.json", workloads[2])
        self.assertEqual(self.gclab("run", "design/one.json", "--set", "iterations=2").stdout.count("stopped"), 2)
        self.assertEqual(self.text("design/scratch/mine.txt"), "kept")
        idle = {"dacapo": "9.12.jar", "benchmark": "none"}
        self.assertIn("ran no benchmark", self.compare(workloads=[idle], configs=BOTH, out="idle", status=2).stderr)


if __name__ == "__main__":
    unittest.main()

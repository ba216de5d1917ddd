"""Input past the limits of docs/limits.md, and a system that refuses memory, threads or disk space."""

import json
import os
import subprocess
import unittest
from pathlib import Path

from support import GCLAB, TREES, Case

MB = 1 << 20
SMALL = ["run", "mutator", "--set", "allocations=100000", "--set", "live_size=4m", "--heap", "16m"]
needs_a_cap = unittest.skipIf("GCLAB_SANITIZED" in os.environ, "a sanitizer reserves terabytes")


def capped(megabytes):
    return ["prlimit", f"--as={megabytes * MB}"]


class WithJava(Case):
    def setUp(self):
        super().setUp()
        self.write("Program.java", """
            import java.util.concurrent.locks.LockSupport;

            public class Program {
                public static void main(String[] args) throws Exception {
                    try {
                        while (args.length > 0 && args[0].equals("threads")) {
                            Thread thread = new Thread(() -> { while (true) LockSupport.park(); });
                            thread.setDaemon(true);
                            thread.start();
                        }
                    } catch (OutOfMemoryError error) {
                        System.out.println(error.getMessage());
                    }
                    Object[] kept = new Object[50000];
                    for (int i = 0; i < 300000; i++) kept[i % kept.length] = new int[20];
                    if (args.length > 0 && args[0].equals("exit")) System.exit(0);
                }
            }""")
        subprocess.run([Path(os.environ["HOTSPOT"]).with_name("javac"), self.folder / "Program.java"], check=True)


@needs_a_cap
class Input(Case):
    def test_what_is_past_a_limit_is_refused_in_little_memory(self):
        design = {"workloads": ["mutator"], "configs": ["generational"]}
        experiment = ["compare", "it.json", "--dry-run"]
        scenario = ["teach", "it.scenario", "--out", "page.html"]
        for words, content, message in [
            (["compare", "/dev/zero", "--dry-run"], "", "larger than the limit of 16 MB"),
            (experiment, "[" * MB, "nested more than 64 deep"),
            (experiment, "[" + "0," * (7 * MB), "more than 100000 values"),
            (experiment, {str(key): 0 for key in range(1001)}, "more than 1000 keys"),
            (experiment, {**design, "heaps": [f"{size}m" for size in range(1, 1002)]}, "more than 1000 items"),
            (experiment, {**design, "heaps": ["1m", "2m"], "runs": 500001}, "the most is 1000000"),
            (experiment, {**design, "sweep": dict.fromkeys(["new_ratio", "survivor_ratio", "stress"],
                                                           list(range(1, 1000)))}, "at most 1000 configs"),
            (experiment, {**design, "heaps": ["32g"]}, "64k to 31g"),
            (["run", "mutator", "--set", "threads=1025"], "", "1 to 1024"),
            (["run", "mutator", "--config", "g1", "-XX:ParallelGCThreads=257"], "", "0 to 256"),
            (["teach", "/dev/zero"], "", "larger than the limit of 1 MB"),
            (scenario, "collect\n" * 2001, "at most 2000 lines"),
            (scenario, "garbage 2000\n" * 2, "at most 2000 objects"),
        ]:
            with self.subTest(message):
                self.write("it.json", content)
                self.write("it.scenario", content)
                self.assertIn(message, self.gclab(*words, status=2, under=capped(200)).stderr)

    def test_the_largest_experiment_is_planned(self):
        self.write("it.json", {"workloads": [{**TREES, "name": str(i)} for i in range(1000)], "configs": ["g1"],
                               "heaps": [f"{size}m" for size in range(1, 1001)], "runs": 1})
        self.assertIn("1000000 runs", self.gclab("compare", "it.json", "--dry-run", under=capped(400)).stdout)


@needs_a_cap
class Memory(WithJava):
    def test_a_heap_that_cannot_be_reserved(self):
        for words, status in [(["run", "mutator", "--heap", "8g"], 2), (["java", "-Xmx8g", "Program"], 1)]:
            self.assertRegex(self.gclab(*words, status=status, under=capped(4000)).stderr, "cannot reserve.*ulimit -v")

    def test_the_default_heap_fits_under_a_cap(self):
        self.gclab("java", "Program", under=capped(4000))

    def test_under_any_cap_a_run_ends_well_or_says_why_not(self):
        flags = ["-XX:GCConfig=g1", "-XX:ParallelGCThreads=3"]
        for words in [[*SMALL, "--set", "threads=2", *flags], ["java", *flags, "-Xmx16m", "Program"]]:
            def fits(megabytes):
                run = self.gclab(*words, status=None, under=capped(megabytes))
                self.assertIn(run.returncode, [0, 1, 2], f"{megabytes} MB: {run.stderr}")
                if run.returncode != 0:
                    self.assertRegex(run.stderr, "ulimit -v|unable to create native thread")
                return run.returncode == 0

            enough = next(megabytes for megabytes in range(64, 4000, 64) if fits(megabytes))
            for megabytes in range(enough - 320, enough, 4):
                fits(megabytes)

    def test_a_java_thread_that_cannot_start_is_an_error_to_catch(self):
        run = self.gclab("java", "-Xmx16m", "Program", "threads", under=capped(3000))
        self.assertIn("unable to create native thread", run.stdout)

    def test_a_native_thread_that_cannot_start(self):
        # Native threads take the size of their stacks from this limit, and Java's do not.
        no_threads = [*capped(8000), f"--stack={8000 * MB}"]
        for words, thread in [
            (SMALL, "a thread of the workload"),
            (["java", "-Xmx16m", "-XX:GCConfig=parallel", "-XX:ParallelGCThreads=2", "Program"], "a worker thread"),
            (["java", "-Xmx16m", "-XX:GCConfig=tri-color", "Program"], "the collector's concurrent thread"),
        ]:
            self.assertIn(f"cannot start {thread}", self.gclab(*words, status=1, under=no_threads).stderr)


class Disk(WithJava):
    def test_each_output_names_its_file_and_fails(self):
        (self.folder / "full.json").symlink_to("/dev/full")
        for file, reason in {"full.json": "No space left on device", "none/it.json": "No such file"}.items():
            for words, status in [
                *(([*SMALL, option, file], 2) for option in ["--log", "--stats", "--heap-map"]),
                ([*SMALL, "--libgc", "--log", file], 2),
                *((["java", "-Xmx16m", flag + file, "Program", ending], 1)
                  for flag in ["-Xlog:gc:file=", "-XX:GCStats=", "-XX:GCHeapMap="] for ending in ["return", "exit"]),
                (["teach", "roots", "--out", file], 2),
            ]:
                with self.subTest(words):
                    self.assertRegex(self.gclab(*words, status=status).stderr, f"cannot write .*{file}: {reason}")

    def test_standard_output(self):
        for words in [["--version"], ["list", "--json"], SMALL]:
            with open("/dev/full", "w") as full:
                run = subprocess.run([GCLAB, *words], stdout=full, stderr=subprocess.PIPE, text=True)
            self.assertEqual(run.returncode, 1)
            self.assertIn("No space left on device", run.stderr)

    def test_a_folder_that_cannot_be_made(self):
        self.gclab(*SMALL, "--stats", "s.json")
        self.assertIn("s.json/out", self.gclab("report", "s.json", "--out", "s.json/out", status=2).stderr)
        self.assertIn("s.json/out", self.compare(workloads=[TREES], configs=["g1"], out="s.json/out", status=2).stderr)

    def test_a_write_that_is_cut_short_leaves_what_was_there(self):
        def cut_at(size):
            return ["env", "--ignore-signal=XFSZ", "prlimit", f"--fsize={size}"]

        self.write("page.html", "earlier")
        self.gclab("teach", "roots", "--out", "page.html", status=2, under=cut_at(60000))
        self.assertEqual([file.read_text() for file in self.folder.glob("page*")], ["earlier"])

        self.gclab(*SMALL, "--stats", "s.json", status=2, under=cut_at(1000))
        self.assertIn("not a whole statistics file", self.gclab("report", "s.json", "--out", "cut", status=2).stderr)

        self.gclab(*SMALL, "--stats", "s.json")
        self.gclab("report", "s.json", "--out", "report", "--no-figures")
        self.gclab("report", "s.json", "--out", "report", status=1, under=cut_at(20000))
        self.assertEqual([*self.folder.glob("report/*.html"), *self.folder.glob("report/figures/*.svg")], [])

        tiny = {**TREES, "parameters": {"lasting_depth": 1, "max_depth": 1, "nodes": 1}}
        self.write("it.json", {"workloads": [tiny], "configs": ["jemalloc"], "runs": 100})
        run = self.gclab("compare", "it.json", "--out", "out", "--no-figures", status=2, under=cut_at(5000))
        self.assertIn("runs.csv: File too large", run.stderr)
        self.assertTrue(self.text("out/runs.csv").endswith("\n"))
        self.assertFalse((self.folder / "out/summary.csv").exists())
        self.gclab("report", "out", "--out", "part", "--no-figures")
        self.assertIn(f"{len(self.rows('out/runs.csv'))} of", self.text("part/findings.md"))
        self.assertEqual(json.loads(self.text("out/results.json"))["planned_runs"], 100)


if __name__ == "__main__":
    unittest.main()

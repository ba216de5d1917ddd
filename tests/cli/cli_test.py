"""Uses the gclab executable as a user does."""

import json
import os
import re
import statistics
import subprocess
import unittest
from pathlib import Path

from support import CLASSIC, TREES, Case

JDK = Path(os.environ["HOTSPOT"]).parents[1]
LATER_JDKS = [java.parents[1] for java in Path("/usr/lib/jvm").glob("*-[2-9][0-9]-*/bin/java")]


class Arguments(Case):
    def test_mistakes_are_named_with_status_2(self):
        self.write("cut.json", '{"workloads": ["h2"],\n "configs": [')
        for line, message in {
            "comprae": 'did you mean "compare"?',
            "run": "WORKLOAD is missing",
            "run mutator h2": 'unexpected argument "h2"',
            "run mutatr": 'did you mean "mutator"?',
            "run mutator --hep=8m": 'did you mean "--heap"?',
            "run mutator --heap": "--heap",
            "run mutator --heap lots": "lots",
            "run mutator --heap 8m --heap 9m": "--heap is given twice",
            "run mutator --seed x": "--seed",
            "run mutator --config coping": 'did you mean "copying"?',
            "run h2 --config coping": 'did you mean "copying"?',
            "run mutator --set thread=2": 'did you mean "threads"?',
            "run mutator --set threads": "NAME=VALUE",
            "run mutator -XX:GCStres=5": "-XX:GCStress",
            "run mutator --stats no/where.json": "no/where.json",
            "run h2 --malloc": "not a synthetic workload",
            "run mutator --malloc --heap 8m": "no collector",
            "compare cut.json": "--out DIR",
            "compare cut.json --out out": "cut.json:2:",
            "compare none.json --out out": "none.json",
            "compare cut.json --out out --slurm 2 --task 1/2": "not both",
            "run h2 --libgc": "not a synthetic workload",
            "report --out out": "DIR|FILE... is missing",
            "report none --out out": "none",
            "report . --out out": "no results.json",
            "report cut.json --out out": "cut.json is not a whole statistics file",
            "list --jsn": 'did you mean "--json"?',
        }.items():
            with self.subTest(line):
                result = self.gclab(*line.split(), status=2)
                self.assertIn(message, result.stderr)
                self.assertEqual((result.stdout, result.stderr.count("\n")), ("", 1))
        self.assertFalse((self.folder / "out").exists())

    def test_help(self):
        commands = re.findall(r"^  (\w+) .*\n +gclab \1 ", self.gclab("--help").stdout, re.M)
        self.assertLessEqual({"java", "run", "compare", "report", "check", "teach", "list"}, set(commands))
        for command in commands:
            text = self.gclab(command, "--help").stdout
            self.assertRegex(text, rf"(?s)^Usage: gclab {command} .*Examples:\n  gclab {command} ")
            self.assertEqual(self.gclab("help", command).stdout, text)
        self.assertRegex(self.gclab("--version").stdout, r"^gclab \d+\.\d+")

    def test_list(self):
        listed = json.loads(self.gclab("list", "--json").stdout)
        self.assertLessEqual({"epsilon", *CLASSIC}, {config["name"] for config in listed["configs"]})
        self.assertIsInstance(listed["lessons"], list)
        text = self.gclab("list").stdout
        self.assertIn("lru-cache", text)
        for workload in listed["workloads"]:
            self.assertIn(workload["description"], text)


class Run(Case):
    def test_log_statistics_and_checksum(self):
        self.write("trees.json", TREES)
        run = self.gclab("run", "trees.json", "--config", "copying", "--heap", "6 MB", "--seed", "5",
                         "--stats", "s.json", "--log", "a:b.log")
        self.assertRegex(run.stdout, r"^checksum [0-9a-f]{16}\n$")
        self.assertEqual(run.stdout, self.gclab("run", "trees.json", "--malloc", "--seed", "5").stdout)
        self.assertNotEqual(run.stdout, self.gclab("run", "trees.json", "--malloc").stdout)
        stats = json.loads(self.text("s.json"))
        self.assertGreater(len(stats["pauses"]), 5)
        self.assertEqual(len(re.findall(r"Pause .*ms$", self.text("a:b.log"), re.M)), len(stats["pauses"]))
        self.assertEqual(stats["provenance"]["seed"], "5")

    def test_a_full_heap_is_named_and_keeps_the_statistics(self):
        run = self.gclab("run", "binary-trees", "--heap", "2m", "--stats", "s.json", status=3)
        self.assertIn("out of memory", run.stderr)
        self.assertGreater(len(json.loads(self.text("s.json"))["pauses"]), 0)


class Compare(Case):
    def test_a_whole_experiment(self):
        self.write("design/mine.json", {"collector": "generational"})
        configs = ["mark-sweep", "copying", "epsilon", "mine.json"]
        result = self.compare(workloads=[TREES], configs=configs, heaps=["1.5x", "8m"], runs=3)

        self.assertTrue(self.text("out/runs.csv").startswith(
            "workload,config,heap_bytes,run,outcome,wall_ms,pause_total_ms,pause_max_ms,"))
        runs = self.rows("out/runs.csv")
        self.assertEqual(len(runs), 24)
        self.assertIn("[24/24]", result.stderr)
        failed = {key for key, outcome in self.outcomes("config", "heap").items() if outcome == "out-of-memory"}
        self.assertEqual(failed - {"mine/1.5x"}, {"epsilon/1.5x", "epsilon/8m", "copying/1.5x"})

        # The two trees have 66,046 nodes of 24 bytes.
        minimum = json.loads(self.text("out/results.json"))["minimum_heap_bytes"]["trees"]
        self.assertTrue(66046 * 24 <= minimum < 66046 * 24 * 1.25, minimum)
        self.assertEqual({int(run["heap_bytes"]) for run in runs}, {minimum * 3 // 2, 8 << 20})

        repeats = [run for run in runs if (run["config"], run["heap"]) == ("copying", "8m")]
        summary, = [row for row in self.rows("out/summary.csv") if (row["config"], row["heap"]) == ("copying", "8m")]
        walls = [float(run["wall_ms"]) for run in repeats]
        self.assertAlmostEqual(float(summary["wall_ms_mean"]), statistics.mean(walls), delta=0.01)
        self.assertAlmostEqual(float(summary["wall_ms_ci95"]), 4.302653 * statistics.stdev(walls) / 3**0.5, delta=0.01)
        stats = [json.loads(self.text(f"out/{run['folder']}/statistics.json"))["summary"] for run in repeats]
        self.assertEqual(int(summary["pause_count"]), sum(each["count"] for each in stats))
        self.assertAlmostEqual(float(repeats[0]["pause_total_ms"]), stats[0]["total_ms"], delta=0.01)

        for shown in [self.text("out/report.html"), result.stdout]:
            self.assertIn("3 out-of-memory", shown)

        again = self.compare(workloads=[TREES], configs=["mark-compact"], heaps=["1.5x"], out="again")
        self.assertNotIn("[minimum heap]", again.stderr)
        self.assertEqual(self.rows("again/runs.csv")[0]["heap_bytes"], str(minimum * 3 // 2))

    def test_a_dry_run_only_counts(self):
        plan = self.compare("--dry-run", workloads=[TREES, "h2"], configs=["generational", "libgc"], runs=5,
                            heaps=["2x", "3x"], sweep={"nursery": ["1m", "2m"]})
        self.assertIn("50 runs", plan.stdout)
        self.assertFalse((self.folder / "out").exists())

    def test_libgc_and_jemalloc_are_columns(self):
        threads = {"name": "threads", "base": "mutator",
                   "parameters": {"threads": 3, "allocations": 200000, "live_size": "2m", "survival_percent": 0}}
        self.compare(workloads=[TREES, threads], configs=["copying", "libgc", "jemalloc"], heaps=["1m", "10m"])
        for run in self.rows("out/runs.csv"):
            is_limited = run["config"] != "jemalloc"
            self.assertEqual(run["outcome"], "out-of-memory" if is_limited and run["heap"] == "1m" else "ok", run)
            self.assertEqual(float(run["pause_total_ms"]) > 0, is_limited, run)

    def test_results_are_never_overwritten(self):
        self.compare(workloads=[TREES], configs=["copying"], heaps=["8m"])
        before = self.text("out/runs.csv")
        self.assertIn("not overwritten", self.compare(workloads=[TREES], configs=["epsilon"], status=2).stderr)
        self.assertEqual(self.text("out/runs.csv"), before)

    def test_a_timeout_is_a_row_and_a_config_may_keep_its_own_heap(self):
        endless = {"name": "endless", "base": "binary-trees", "parameters": {"nodes": 10**14}}
        config = {"name": "sized", "collector": "copying", "heap": {"max": "48m"}}
        self.compare(workloads=[endless], configs=[config], timeout_seconds=0.2)
        self.assertEqual(self.outcomes("heap_bytes"), {str(48 << 20): "timeout"})

    def test_names_stay_text(self):
        name = '=1+1,"<script>../$\\x$'
        self.compare(workloads=[{**TREES, "name": name}], configs=[{"name": name, "collector": "copying"}],
                     description=name)
        self.assertEqual(self.outcomes("workload", "config"), {f"'{name}/'{name}": "ok"})
        self.assertNotIn("<script>", self.text("out/report.html"))


class JavaWorkloads(Case):
    def test_each_small_program_gives_hotspots_checksum(self):
        programs = ["h2", "xalan", "jackson", "javac", "lucene", "rhino", "jython", "sunflow", "h2-server"]
        quick = {"name": "h2-server", "base": "h2-server",
                 "parameters": {"requests": 40, "warm_up_requests": 4, "items": 20}}
        once = [{"name": name, "base": name, "parameters": {"iterations": 1}} for name in programs[:-1]]
        self.compare(workloads=[*once, quick], configs=["generational"], heaps=["48m"])
        self.assertEqual(self.outcomes("workload"), dict.fromkeys(programs, "ok"))
        for run in self.rows("out/runs.csv"):
            with self.subTest(run["workload"]):
                words = json.loads(self.text(f"out/{run['folder']}/command.json"))["words"]
                hotspot = [os.environ["HOTSPOT"], "-XX:TieredStopAtLevel=1", *words[words.index("-cp"):],
                           "iterations=2"]
                expected = subprocess.check_output(hotspot, text=True, stderr=subprocess.DEVNULL)
                self.assertRegex(expected, r"^checksum \w{8,}\n$")
                self.assertEqual(self.text(f"out/{run['folder']}/stdout.txt"), expected)

        server = self.rows("out/summary.csv")[-1]
        self.assertEqual(server["latency_count"], "40")
        self.assertTrue(0 < float(server["service_p50_ms"]) < float(server["latency_p50_ms"]))
        self.assertIn("p99 latency", self.text("out/report.html"))
        # 40 requests at 100 a second take 0.39 s and more, after a start-up that is reported apart.
        run = self.rows("out/runs.csv")[-1]
        whole = json.loads(self.text(f"out/{run['folder']}/statistics.json"))
        self.assertGreater(float(run["wall_ms"]), 390)
        self.assertGreater(float(run["startup_ms"]), 0)
        self.assertLessEqual(float(run["pause_total_ms"]) + float(run["startup_pause_ms"]),
                             whole["summary"]["total_ms"] + 0.01)

    def test_a_heap_shape_depends_on_its_seed_and_not_on_its_collector(self):
        def checksum(*options):
            return self.gclab("run", "shape-buffers", "--heap", "128m", *options).stdout

        expected = checksum("--config", "mark-sweep")
        self.assertEqual(checksum("--config", "generational"), expected)
        self.assertNotEqual(checksum("--seed", "2"), expected)

    def test_requests_are_due_at_the_fixed_rate_and_never_start_early(self):
        self.gclab("run", "h2-server", "--requests", "r.csv", "--set", "requests=20", "--set", "warm_up_requests=1",
                   "--set", "items=10", "--set", "requests_per_second=50")
        requests = [[int(time) for time in row.values()] for row in self.rows("r.csv")]
        self.assertEqual([due for due, _, _ in requests], [i * 20_000_000 for i in range(20)])
        self.assertTrue(all(due <= start < end for due, start, end in requests))


class CompareJava(Case):
    def test_outcomes_of_a_users_program_stay_apart(self):
        self.write("design/App.java", """
            public class App {
                static Object[] kept;
                public static void main(String[] args) throws Exception {
                    switch (args[0]) {
                        case "fills": while (true) kept = new Object[] {kept, new byte[1000]};
                        case "throws": throw new IllegalStateException();
                        case "exits": System.exit(3);
                        case "varies": System.out.println(System.nanoTime());
                    }
                }
            }""")
        subprocess.run([Path(os.environ["HOTSPOT"]).with_name("javac"), self.folder / "design/App.java"], check=True)
        workloads = [{"name": mode, "java": ["App", mode]} for mode in ["works", "fills", "throws", "exits", "varies"]]
        workloads.append({"name": "may vary", "java": ["App", "varies"], "check_output": False})
        result = self.compare(workloads=workloads, configs=["copying", "mark-sweep"], heaps=["16m"])
        self.assertEqual(self.outcomes("workload"), {"works": "ok", "fills": "out-of-memory", "throws": "crash",
                                                     "exits": "crash", "varies": "wrong-output", "may vary": "ok"})
        self.assertIn('"check_output": false', result.stderr)

    def test_hotspot_is_a_column_with_the_pauses_of_its_log(self):
        self.check_hotspot_columns([JDK])

    @unittest.skipUnless(LATER_JDKS, "no later JDK is in /usr/lib/jvm")
    def test_a_later_hotspot_is_one_too(self):
        self.check_hotspot_columns(LATER_JDKS)

    def check_hotspot_columns(self, jdks):
        self.write("design/Churn.java", """
            public class Churn {
                public static void main(String[] args) {
                    Object[] kept = new Object[1000];
                    for (int i = 0; i < 100000; i++) kept[i % 1000] = new byte[1000];
                    System.out.println(kept.length);
                }
            }""")
        javac = [Path(os.environ["HOTSPOT"]).with_name("javac"), "--release", "9", self.folder / "design/Churn.java"]
        subprocess.run(javac, check=True)
        configs = [{"name": f"{jdk.name} {name}", "hotspot": [f"-XX:+Use{name}GC"], "jdk": str(jdk)}
                   for jdk in jdks for name in ["Serial", "Parallel", "G1"]]
        self.compare(workloads=[{"name": "churn", "java": ["Churn"]}], heaps=["16m"],
                     configs=["generational", *configs])
        self.assertEqual(set(self.outcomes("config").values()), {"ok"})
        for run in self.rows("out/runs.csv")[1:]:
            log = self.text(f"out/{run['folder']}/gc.log")
            pauses = [float(ms) for ms in re.findall(r"\[gc *\] GC.* Pause .* ([\d.]+)ms$", log, re.M)]
            stops = [int(ns) / 1e6 for ns in re.findall(r"Total: (\d+) ns", log)]
            self.assertEqual(int(run["pauses"]), len(pauses))
            self.assertTrue(0 < sum(pauses) < float(run["pause_total_ms"]) <= sum(stops) + 0.01, run)


if __name__ == "__main__":
    unittest.main()

"""Uses the gclab executable as a user does. GCLAB names it, and HOTSPOT the java that gives expected outputs."""

import csv
import json
import os
import re
import statistics
import subprocess
import tempfile
import unittest
from pathlib import Path

GCLAB = os.environ["GCLAB"]
CLASSIC = ["mark-sweep", "copying", "mark-compact", "generational"]
TREES = {"name": "trees", "base": "binary-trees", "parameters": {"lasting_depth": 15, "max_depth": 8, "nodes": 600000}}


class Case(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="gclab é ")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def gclab(self, *words, status=0):
        result = subprocess.run([GCLAB, *words], cwd=self.folder, capture_output=True, encoding="utf-8")
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def write(self, name, content):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")

    def text(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def rows(self, name):
        return list(csv.DictReader(self.text(name).splitlines()))

    def compare(self, status=0, **experiment):
        self.write("design/experiment.json", {"runs": 1, **experiment})
        return self.gclab("compare", "design/experiment.json", "--out", "out", status=status)

    def outcomes(self, *key):
        return {"/".join(row[column] for column in key): row["outcome"] for row in self.rows("out/runs.csv")}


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
            "list --jsn": 'did you mean "--json"?',
        }.items():
            with self.subTest(line):
                result = self.gclab(*line.split(), status=2)
                self.assertIn(message, result.stderr)
                self.assertEqual((result.stdout, result.stderr.count("\n")), ("", 1))
        self.assertFalse((self.folder / "out").exists())

    def test_help(self):
        for command in ["run", "compare", "list"]:
            self.assertIn(f"gclab {command} ", self.gclab("--help").stdout)
            self.assertIn(f"Usage: gclab {command}", self.gclab(command, "--help").stdout)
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

        report = self.text("out/report.html")
        self.assertEqual(report.count("<svg"), 2)
        self.assertNotRegex(report, r"(src|href)=\"[^#]")
        for shown in [report, result.stdout]:
            self.assertIn("3 out-of-memory", shown)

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
        self.compare(workloads=[*programs[:-1], quick], configs=["generational"], heaps=["48m"])
        self.assertEqual(self.outcomes("workload"), dict.fromkeys(programs, "ok"))
        for run in self.rows("out/runs.csv"):
            with self.subTest(run["workload"]):
                words = json.loads(self.text(f"out/{run['folder']}/command.json"))["words"]
                hotspot = [os.environ["HOTSPOT"], "-XX:TieredStopAtLevel=1", *words[words.index("-cp"):]]
                expected = subprocess.check_output(hotspot, text=True)
                self.assertRegex(expected, r"^checksum \w{8,}\n$")
                self.assertEqual(self.text(f"out/{run['folder']}/stdout.txt"), expected)

        server = self.rows("out/summary.csv")[-1]
        self.assertEqual(server["latency_count"], "40")
        self.assertTrue(0 < float(server["service_p50_ms"]) < float(server["latency_p50_ms"]))
        self.assertIn("Time since due", self.text("out/report.html"))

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


if __name__ == "__main__":
    unittest.main()

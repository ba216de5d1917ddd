"""Sweeps, minimum heaps and goals; and how a folder of results is topped up, repeated and kept from harm."""

import csv
import json
import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from support import ROOT, TREES, Case

JDK = Path(os.environ["HOTSPOT"]).parents[1]
MB = 1 << 20
SMALL = {"workloads": [TREES], "configs": ["copying", "mark-sweep"], "heaps": ["8m"]}


class Designs(Case):
    def setUp(self):
        super().setUp()
        self.environment["XDG_CACHE_HOME"] = str(self.folder / "cache")

    def manifest(self, out="out"):
        return json.loads(self.text(f"{out}/results.json"))

    def column(self, name, out="out"):
        return [row[name] for row in self.rows(f"{out}/runs.csv")]

    def words(self, run, out="out"):
        return json.loads(self.text(f"{out}/{run['folder']}/command.json"))["words"]

    def again(self, source, out, *options, status=0):
        return self.gclab("compare", source, "--out", out, "--no-figures", *options, status=status)

    def compile(self, name, body):
        self.write(f"source/{name}.java", f"import java.nio.file.*; public class {name} {{ {body} }}")
        subprocess.run([JDK / "bin/javac", "-J-XX:TieredStopAtLevel=1", "-cp", "design", "-d", "design",
                        f"source/{name}.java"], cwd=self.folder, check=True)

    def program(self, statements):
        self.compile("App", f"public static void main(String[] args) throws Exception {{ {statements} }}")


class Sweeps(Designs):
    def test_parameters_and_seeds_have_columns_and_reach_the_program(self):
        mutator = {"name": "m", "base": "mutator", "parameters": {"allocations": 20000}}
        self.compare(workloads=[mutator], configs=["generational", "copying"], heaps=["8m"],
                     sweep={"live_size": ["256k", "1 MB"], "seed": [3, 4], "nursery": ["1m"]})
        expected = [(size, seed, nursery) for size in ["256k", "1m"] for seed in "34" for nursery in ["1m", ""]]
        for name in ["runs.csv", "summary.csv"]:
            self.assertEqual([(row["live_size"], row["seed"], row["nursery"]) for row in self.rows(f"out/{name}")],
                             expected)
        self.assertEqual(set(self.column("outcome")), {"ok"})
        self.assertEqual(len(set(self.column("output_digest"))), 4)
        last = self.rows("out/runs.csv")[-1]
        self.assertLessEqual({"--seed=4", f"--set=live_size={MB}"}, set(self.words(last)))

    def test_a_flag_steers_hotspot_and_the_collectors_that_have_it(self):
        self.program("")
        self.compare(workloads=[{"name": "app", "java": ["App"]}], heaps=["16m"],
                     configs=["copying", "generational", {"name": "serial", "hotspot": ["-XX:+UseSerialGC"]}],
                     sweep={"-XX:MaxTenuringThreshold": [1], "-XX:UseCompressedOops": [True, False]})
        self.assertEqual(self.column("MaxTenuringThreshold"), ["", "1", "1", "1"])
        self.assertEqual(self.column("UseCompressedOops"), ["", "", "true", "false"])
        self.assertEqual(set(self.column("outcome")), {"ok"})
        _, ours, _, theirs = self.rows("out/runs.csv")
        self.assertIn('"max_tenuring_threshold":1', self.text(f"out/{ours['folder']}/config.json"))
        self.assertLessEqual({"-XX:MaxTenuringThreshold=1", "-XX:-UseCompressedOops"}, set(self.words(theirs)))

    def test_hotspot_gets_the_pages_of_gclab_and_its_best_headers(self):
        self.program("")
        jdks = [jdk for jdk in Path("/usr/lib/jvm").glob("*-2[5-9]-*") if (jdk / "bin/java").exists()]
        configs = [{"name": "ours", "collector": "copying", "options": {"huge_pages": True}}, "hotspot",
                   {"name": "small pages", "hotspot": ["-XX:-UseTransparentHugePages"]},
                   *[{"name": "new", "hotspot": [], "jdk": str(jdk)} for jdk in jdks[:1]]]
        self.compare(workloads=[{"name": "app", "java": ["App"]}], configs=configs, heaps=["16m"])
        self.assertEqual(set(self.column("outcome")), {"ok"})
        flags = [[word for word in self.words(run) if re.search("Huge|Touch|Compact", word)]
                 for run in self.rows("out/runs.csv")[1:]]
        self.assertEqual(flags, [["-XX:+UseTransparentHugePages"], ["-XX:-UseTransparentHugePages"],
                                 ["-XX:+UseCompactObjectHeaders", "-XX:+UseTransparentHugePages"]][:len(flags)])

    def test_loads_share_one_heap(self):
        self.program("")
        server = {"name": "s", "java": ["App", "{requests_per_second}"], "parameters": {"requests_per_second": 1}}
        result = self.compare(workloads=[server], configs=["copying"], heaps=["4x"],
                              sweep={"requests_per_second": [10, 20]})
        self.assertEqual(self.column("offered_load"), ["10", "20"])
        self.assertEqual([self.words(run)[-1] for run in self.rows("out/runs.csv")], ["10", "20"])
        self.assertNotIn("[minimum heap] s requests_per_second=10", result.stderr)
        self.assertEqual(len(set(self.column("heap_bytes"))), 1)

    def test_each_collector_has_its_own_minimum_heap(self):
        self.compare(workloads=[TREES], configs=["mark-compact", "copying", "jemalloc"], heaps=["2x own"])
        own = {row["config"]: row["minimum_heap_bytes"] for row in self.rows("out/minimum-heaps.csv")}
        self.assertEqual(own["jemalloc"], "")
        # A semispace holds half of its heap back.
        self.assertAlmostEqual(int(own["copying"]) / int(own["mark-compact"]), 2, delta=0.25)
        self.assertEqual(self.column("heap_bytes")[:2],
                         [str(2 * int(own[name])) for name in ["mark-compact", "copying"]])
        self.assertEqual(set(self.column("outcome")), {"ok"})

    def test_mistakes_are_named(self):
        for design, message in [
            ({"sweep": {"entries": [1]}}, "unknown option, parameter"),
            ({"sweep": {"seed": [1, "1"]}}, "twice"),
            ({"sweep": {"-XX:MaxGCPauseMillis": [1]}}, "steers none of these configs"),
            ({"sweep": {"-XX:MaxHeapSize": ["1g"]}}, '"heaps"'),
            ({"sweep": {"-Xmx": ["1g"]}}, "a swept flag is"),
            ({"workloads": ["mutator"], "sweep": {"min_size": [4096], "max_size": [8192, 64]}}, "at most"),
            ({"heaps": ["2x mine"]}, '"2x own"'),
            ({"goal": {"least": "cpu"}}, "cpu_ms"),
            ({"goal": {"least": "cpu_ms", "under": {"latency_p99_ms": 5}}}, "no synthetic workload records"),
        ]:
            with self.subTest(message):
                self.assertIn(message, self.compare("--dry-run", **{**SMALL, **design}, status=2).stderr)


class Goals(Designs):
    def test_the_best_setting_is_confirmed_by_runs_of_its_own(self):
        design = {**SMALL, "configs": ["copying"], "heaps": ["2m", "8m", "6m", "16m"]}
        self.compare(**design)
        before = self.text("out/runs.csv")
        self.compare(**design, goal={"least": "heap_bytes", "runs": 2})
        self.assertEqual(self.text("out/runs.csv"), before)
        self.assertEqual(self.rows("out/goal.csv"), [{"workload": "trees", "heap": "6m", "config": "copying",
                                                      "confirmed": "true", "lead_shown": "true",
                                                      "heap_bytes": str(6 * MB)}])
        fresh = self.rows("out/confirmation.csv")
        self.assertEqual(sorted(run["heap"] for run in fresh), ["6m", "6m", "8m", "8m"])
        self.assertFalse({run["folder"] for run in fresh} & set(self.column("folder")))
        self.assertIn("The best was copying in 6m. Fresh runs (2) confirm it", self.text("out/findings.md"))

    def test_a_lucky_leader_is_found_out(self):
        design = {**SMALL, "configs": ["copying"], "heaps": ["8m", "16m"]}
        self.compare(**design)
        rows = [{**row, "peak_resident_bytes": "1"} for row in self.rows("out/runs.csv")]
        with open(self.folder / "out/runs.csv", "w", newline="") as file:
            csv.writer(file).writerows([rows[0], *map(dict.values, rows)])
        self.compare(**design, goal={"least": "heap_bytes", "under": {"peak_resident_bytes": "1m"}, "runs": 1})
        self.assertEqual([(row["config"], row["confirmed"]) for row in self.rows("out/goal.csv")], [("", "false")])
        self.assertIn("copying in 8m led, but in fresh runs it had a peak memory of", self.text("out/findings.md"))

    def test_a_goal_that_nothing_meets(self):
        self.compare(**SMALL, goal={"least": "cpu_ms", "under": {"pause_p99_ms": 0.000001}})
        self.assertIn("Of 2 settings, 0 qualified", self.text("out/findings.md"))
        self.assertEqual(self.rows("out/confirmation.csv"), [])


class Folders(Designs):
    def test_more_runs_top_a_folder_up(self):
        self.compare(**SMALL, runs=2)
        kept = self.text("out/runs.csv").splitlines()
        # As in a copy that leaves hidden files behind.
        (self.folder / "out/.gclab-files").unlink()
        self.assertIn("4 of 6 runs are done already", self.compare(**SMALL, runs=3).stderr)
        self.assertIn("6 of 8 runs are done already", self.again("out", "out", "--runs", "4").stderr)
        self.assertLessEqual(set(kept), set(self.text("out/runs.csv").splitlines()))
        self.assertIn("more than 2 runs", self.compare(**SMALL, runs=2, status=2).stderr)
        self.assertEqual(self.column("run"), list("12341234"))

    def test_all_pauses_are_in_one_file(self):
        self.compare(**SMALL, runs=2)
        pauses = self.rows("out/pauses.csv")
        for run in self.rows("out/runs.csv"):
            own = [float(pause["duration_ms"]) for pause in pauses
                   if (pause["config"], pause["run"]) == (run["config"], run["run"])]
            self.assertEqual(len(own), int(run["pauses"]))
            self.assertAlmostEqual(sum(own), float(run["pause_total_ms"]), delta=0.001)
        self.assertIn("Allocation Failure", {pause["cause"] for pause in pauses})

    def test_no_file_of_the_users_is_overwritten(self):
        design = {**SMALL, "configs": ["copying"], "heaps": ["4x"], "goal": {"least": "cpu_ms", "runs": 1}}
        self.compare("--slurm", "1", **design, out="model")
        self.compare(**design, out="model")
        written = [str(file.relative_to(self.folder / "model")) for file in (self.folder / "model").rglob("[!.]*")
                   if file.is_file()]
        names = [name for name in written if not name.startswith("runs/")]
        self.assertLessEqual({"slurm/job.sh", "pauses.csv", "goal.csv", "results.json"}, set(names))
        for number, name in enumerate([*names, "runs/minimum-heap/stdout.txt"]):
            with self.subTest(name):
                (self.folder / f"{number}/{name}").parent.mkdir(parents=True)
                self.write(f"{number}/{name}", "mine")
                self.compare("--slurm", "1", **design, out=str(number), status=2)
                self.assertEqual(self.text(f"{number}/{name}"), "mine")

        for name, options in {"slurm/job.sh": ["--slurm", "1"], "findings.md": []}.items():
            self.write(f"model/{name}", "edited")
            self.assertIn(f"an edited {name}", self.compare(*options, **design, out="model", status=2).stderr)
            self.assertEqual(self.text(f"model/{name}"), "edited")

    def test_a_job_array_fits_a_default_slurm(self):
        self.compare("--slurm", "1200", **SMALL, runs=700)
        self.assertRegex(self.text("out/slurm/job.sh"), r"--array=1-1000\n[^$]*\$SLURM_ARRAY_TASK_ID/1000")

    def test_a_folder_is_repeated_elsewhere_in_the_same_heaps(self):
        self.write("design/trees.json", TREES)
        self.write("design/mine.json", {"collector": "generational", "options": {"new_ratio": 3}})
        self.compare(workloads=["trees.json"], configs=["mine.json"], heaps=["4x", "2x own"], sweep={"seed": [7]})
        manifest = self.manifest()
        for fact in ["seed", "commit", "compiler", "build", "cpu", "cores", "kernel", "huge_pages", "date"]:
            self.assertTrue(manifest["provenance"][fact], fact)
        shutil.rmtree(self.folder / "design")
        self.assertIn("Nothing that", self.again("out", "same").stderr)
        for column in ["workload", "config", "heap_bytes", "seed", "collections", "output_digest"]:
            self.assertEqual(self.column(column, "same"), self.column(column))

        # As another build on another machine would have left it.
        manifest["provenance"].update(commit="0123abc", kernel="Linux 2.6")
        manifest["minimum_heap_bytes"]["trees seed=7"] = 3 * MB
        self.write("out/results.json", manifest)
        told = self.again("out", "other").stderr
        self.assertEqual(re.findall(r"Differs from .*: (\w+) was", told), ["commit", "kernel"])
        self.assertNotIn("[minimum heap]", told)
        self.assertEqual(self.column("heap_bytes", "other")[0], str(12 * MB))
        self.assertIn("0123abc", self.text("other/report.html"))

    def test_a_repeat_has_the_default_heap_of_its_original(self):
        self.compare(workloads=[TREES], configs=["copying"])
        manifest = self.manifest()
        manifest["recipe"]["default_heap_bytes"] = {"initial": 8 * MB, "max": 24 * MB}
        self.write("out/results.json", manifest)
        self.again("out", "other")
        self.assertEqual(self.column("heap_bytes", "other"), [str(24 * MB)])


class ChangedFiles(Designs):
    def design(self, *words, **more):
        return {"workloads": [{"name": "app", "java": ["-cp", ".", "App", *words]}], "configs": ["mark-compact"],
                "heaps": ["16m"], **more}

    def test_runs_and_minimum_heaps_are_made_anew(self):
        self.compile("Helper", "static int size(String text) { return Integer.parseInt(text) << 20; }")
        self.program("System.out.println(new byte[Helper.size(Files.readString(Path.of(args[0])))].length);")
        design = self.design("size.txt", heaps=["2x"])
        self.write("design/size.txt", "2")
        self.compare(**design)
        self.write("design/size.txt", "8")
        self.assertIn("size.txt has changed", self.compare(**design, runs=2).stderr)
        self.assertEqual([self.text(f"out/{folder}/stdout.txt") for folder in self.column("folder")],
                         [f"{8 * MB}\n"] * 2)
        self.assertTrue(8 * MB < self.manifest()["minimum_heap_bytes"]["app"] < 10 * MB)
        old, = self.rows("out/superseded-1/runs.csv")
        self.assertEqual(self.text(f"out/superseded-1/{old['folder']}/stdout.txt"), f"{2 * MB}\n")

        self.compile("Helper", "static int size(String text) { return 4 << 20; }")
        self.compare(**design, out="new")
        self.assertTrue(4 * MB < self.manifest("new")["minimum_heap_bytes"]["app"] < 6 * MB)

    def test_a_change_in_mid_experiment_stops_it(self):
        # The second run stands in for a user who edits the input just then.
        self.program("""if (Files.readAllLines(Path.of("../out/runs.csv")).size() > 1)
            Files.writeString(Path.of(args[0]), "new");""")
        self.write("design/input.txt", "old")
        self.assertIn("input.txt has changed in mid-experiment",
                      self.compare(**self.design("input.txt"), runs=3, status=2).stderr)
        self.assertEqual(self.column("run"), ["1"])

    def test_a_new_build_in_mid_experiment_stops_it(self):
        (self.folder / "jdk").mkdir()
        (self.folder / "jdk/bin").symlink_to(JDK / "bin")
        shutil.copy(JDK / "release", self.folder / "jdk")
        self.program('Files.writeString(Path.of("../jdk/release"), "#", StandardOpenOption.APPEND);')
        design = self.design(configs=[{"name": "peer", "hotspot": [], "jdk": "../jdk"}])
        self.assertIn("replaced in mid-experiment", self.compare(**design, status=2).stderr)
        self.assertEqual(self.column("run"), [])

    def test_what_the_program_writes_is_no_input(self):
        self.program("""Files.writeString(Path.of(args[0]), "" + System.nanoTime());
            Files.createTempFile(Path.of(args[1]), "log", "");""")
        self.write("design/data/input.txt", "old")
        design = self.design("written.txt", "data")
        self.compare(**design, runs=2)
        self.assertIn("2 of 3 runs are done already", self.compare(**design, runs=3).stderr)
        self.write("design/data/input.txt", "new")
        self.assertIn("data/input.txt has changed", self.compare(**design, runs=3).stderr)

    def test_a_repeat_names_the_jar_that_differs_or_is_missing(self):
        self.program("")
        jar = [JDK / "bin/jar", "-J-XX:TieredStopAtLevel=1", "cfe", "app.jar", "App", "App.class"]
        subprocess.run(jar, cwd=self.folder / "design", check=True)
        self.compare(workloads=[{"name": "app", "java": ["-jar", "app.jar"]}], configs=["copying"], heaps=["16m"])
        self.assertLessEqual({"jar app.jar", "jdk"}, set(self.manifest()["provenance"]))
        (self.folder / "elsewhere").mkdir()
        for name in ["out", "design"]:
            (self.folder / name).rename(self.folder / "elsewhere" / name)
        subprocess.run([*jar, "experiment.json"], cwd=self.folder / "elsewhere/design", check=True)
        self.assertIn("app.jar has changed", self.again("elsewhere/out", "again").stderr)
        self.assertEqual(self.column("outcome", "again"), ["ok"])
        shutil.rmtree(self.folder / "elsewhere/design")
        self.assertIn("app.jar is missing", self.again("elsewhere/out", "never", status=2).stderr)

    def test_a_minimum_heap_has_room_for_a_worker_thread(self):
        self.program("""Thread worker = new Thread(() -> {
                byte[][] rows = new byte[60][];
                for (int i = 0; i < rows.length; i++) rows[i] = new byte[100 << 10];
            });
            worker.start();
            worker.join();""")
        self.compare(**self.design(heaps=["2x"]))
        self.assertTrue(6000 << 10 < self.manifest()["minimum_heap_bytes"]["app"] < 8 * MB)


class Released(Designs):
    """The files that commit 49211a4 wrote or read, all of format 1."""

    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "tests/cli/released", self.folder, dirs_exist_ok=True)

    def assert_same_figures(self, stored, now):
        self.assertEqual(len(stored), len(now))
        for old, new in zip(stored, now):
            self.assertEqual({column: new.get(column) for column in old}, old)

    def test_results_open_with_their_figures(self):
        stored = {name: self.rows(f"results/{name}") for name in ["runs.csv", "summary.csv"]}
        for out in ["report", "results"]:
            self.gclab("report", "results", "--out", out, "--no-figures")
            for name, rows in stored.items():
                self.assert_same_figures(rows, self.rows(f"{out}/{name}"))

    def test_a_file_that_format_1_never_wrote_is_the_users(self):
        self.write("results/pauses.csv", "mine")
        self.gclab("report", "results", "--out", "results", "--no-figures", status=2)
        self.assertEqual(self.text("results/pauses.csv"), "mine")

    def test_results_are_repeated_but_never_topped_up(self):
        stored = self.text("results/runs.csv")
        self.assertIn("format 1", self.again("experiment.json", "results", "--runs", "3", status=2).stderr)
        self.assertEqual(self.text("results/runs.csv"), stored)
        for source in ["experiment.json", "results"]:
            self.again(source, f"from-{source}")
            for column in ["workload", "config", "heap_bytes", "run", "outcome", "output_digest", "folder"]:
                self.assertEqual(self.column(column, f"from-{source}"), self.column(column, "results"))

    def test_statistics_open_with_their_figures(self):
        self.gclab("report", "statistics.json", "--out", "out", "--no-figures")
        run, = self.rows("out/runs.csv")
        stored = json.loads(self.text("statistics.json"))
        self.assertEqual(int(run["pauses"]), stored["summary"]["count"])
        self.assertAlmostEqual(float(run["pause_total_ms"]), stored["summary"]["total_ms"], delta=0.0001)
        self.assertAlmostEqual(float(run["wall_ms"]), stored["wall_ms"], delta=0.001)
        self.assertEqual(run["format"], "1")

    def test_a_heap_map_and_a_scenario_become_pages(self):
        for file, text in {"heap-map.json": "13500416", "lesson.scenario": "Who survives?"}.items():
            self.gclab("teach", file, "--out", f"{file}.html")
            self.assertIn(text, self.text(f"{file}.html"))

    def test_a_verdict_is_still_written_so(self):
        stored = json.loads(self.text("verdict.json"))
        now = self.gclab("check", stored["config"], "--seeds", str(stored["seeds"]), "--json").stdout
        self.assertLessEqual(stored.items(), json.loads(now).items())


if __name__ == "__main__":
    unittest.main()

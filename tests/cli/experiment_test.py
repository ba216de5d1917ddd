"""Experiments that are cut short or split up, and reports."""

import json
import os
import shutil
import signal
import subprocess
import unittest

from support import GCLAB, TREES, Case

DESIGN = {"workloads": [TREES], "configs": ["copying", "mark-sweep", "epsilon"], "heaps": ["8m"], "runs": 6}
COMMAND = [GCLAB, "compare", "design/experiment.json", "--out", "out", "--no-figures"]
AWKWARD = "=1+1,\"<script>document.title='ran'</script>$(touch ran)$\\x$%&"


class Experiments(Case):
    def design_of(self, folder):
        """All of runs.csv that does not depend on timing."""
        columns = ["workload", "config", "heap_bytes", "run", "outcome", "pauses", "output_digest", "folder"]
        return [[row[column] for column in columns] for row in self.rows(f"{folder}/runs.csv")]

    def assert_like_one_go(self, out="out", **design):
        self.compare(out="whole", **design)
        self.assertEqual(self.design_of(out), self.design_of("whole"))


class Resume(Experiments):
    def assert_goes_on(self, kept):
        resumed = self.compare(**DESIGN)
        self.assertLessEqual(set(kept), set(self.text("out/runs.csv").splitlines()))
        self.assertLessEqual(resumed.stderr.count("/18] "), 18 - len(kept))
        self.assert_like_one_go(**DESIGN)

    def test_after_ctrl_c_and_a_kill(self):
        self.write("design/experiment.json", DESIGN)
        kept = []
        for how in [signal.SIGINT, signal.SIGKILL]:
            with subprocess.Popen(
                COMMAND,
                cwd=self.folder,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            ) as process:
                for _ in range(3):
                    process.stderr.readline()
                process.send_signal(how)
            rows = self.text("out/runs.csv").split("\n")[1:-1]
            self.assertLessEqual(set(kept), set(rows))
            kept = rows
        self.assertGreaterEqual(len(kept), 5)
        self.assert_goes_on(kept)

    def test_after_a_row_was_cut_off(self):
        self.compare(**DESIGN)
        whole = self.text("out/runs.csv")
        self.write("out/runs.csv", whole[: len(whole) // 2])
        self.assertNotIn("/18] ", self.compare(**DESIGN).stderr)
        self.assertEqual(self.text("out/runs.csv"), whole)

    @unittest.skipIf(subprocess.getstatusoutput("unshare -rm mount -t tmpfs none /tmp")[0], "needs a user namespace")
    def test_after_a_full_disk(self):
        self.write("design/experiment.json", DESIGN)
        (self.folder / "out").mkdir()
        script = 'mount -t tmpfs -o size=256k none out || exit; "$@"; status=$?; cp -r out saved; exit $status'
        full = subprocess.run(
            ["unshare", "-rm", "sh", "-c", script, "sh", *COMMAND], cwd=self.folder, capture_output=True
        )
        self.assertEqual(full.returncode, 2)
        self.assertIn(b"the disk was full", full.stderr)
        (self.folder / "saved").replace(self.folder / "out")
        kept = self.text("out/runs.csv").splitlines()[1:]
        self.assertTrue(0 < len(kept) < 18)
        self.assert_goes_on(kept)

    def test_never_into_another_experiment_or_build(self):
        self.write("design/mine.json", {"collector": "copying"})
        design = {**DESIGN, "configs": ["mine.json"], "runs": 1}
        self.compare(**design)
        before = self.text("out/runs.csv")
        self.assertIn("different experiment", self.compare(**design, seed=2, status=2).stderr)

        (self.folder / "bin").mkdir()
        (self.folder / "share").symlink_to(os.path.join(os.path.dirname(GCLAB), "../share"))
        other = shutil.copy(GCLAB, self.folder / "bin")
        self.write("design/experiment.json", design)
        with open(other, "ab") as file:
            file.write(b"\0")
        self.assertIn(
            b"different build", subprocess.run([other, *COMMAND[1:]], cwd=self.folder, capture_output=True).stderr
        )

        self.write("design/mine.json", {"collector": "mark-sweep"})
        self.assertIn("different experiment", self.compare(**design, status=2).stderr)
        self.assertEqual(self.text("out/runs.csv"), before)


class JobArray(Experiments):
    def submit(self, script, tasks):
        """Runs the tasks at once, as a cluster would."""
        processes = [
            subprocess.Popen(["sh", script], cwd=self.folder, env={**os.environ, "SLURM_ARRAY_TASK_ID": str(task + 1)})
            for task in range(tasks)
        ]
        self.assertEqual([process.wait() for process in processes], [0] * tasks)

    def test_tasks_merge_to_the_same_results(self):
        out = "it's $(touch ran) `touch ran` %j"
        design = {**DESIGN, "workloads": [{**TREES, "name": AWKWARD}], "heaps": ["4x"], "runs": 2}
        self.assertIn("sbatch", self.compare("--slurm", "4", out=out, **design).stdout)
        self.submit(str(self.folder / out / "slurm/job.sh"), 4)
        self.assertIn("6 of 6 runs are done already", self.compare(out=out, **design).stderr)
        self.assert_like_one_go(out, **design)
        self.assertEqual(list(self.folder.rglob("ran")), [])


class Report(Case):
    def test_real_runs_give_every_figure_of_their_kind(self):
        configs = [{"name": AWKWARD, "collector": "generational"}, "mark-compact", "mark-sweep", "epsilon"]
        self.compare("--baseline", "mark-sweep", "--width", "85mm", workloads=[TREES], configs=configs,
                     heaps=["6m", "8m"], runs=2, sweep={"nursery": ["512k", "1m"]}, figures=True)
        figures = {file.stem for file in (self.folder / "out/figures").iterdir()}
        self.assertEqual(figures, set("""
            overview normalised-wall normalised-cpu normalised-longest-pause normalised-pause normalised-memory
            sweep-wall sweep-cpu sweep-pause sweep-longest-pause wall-time throughput trade-off overhead-wall cpu-time
            collector-parts collector-cost overhead-cpu pauses pause-percentiles mmu bmu phases memory fragmentation
            lifetimes occupancy""".split()))
        for name in figures:
            for ending, start in {"svg": b"<?xml", "pdf": b"%PDF", "png": b"\x89PNG", "csv": b"panel,"}.items():
                self.assertTrue((self.folder / f"out/figures/{name}.{ending}").read_bytes().startswith(start))
        self.assertEqual({row["baseline"] for row in self.rows("out/figures/normalised-cpu.csv")}, {"mark-sweep"})

    def test_earlier_results_give_the_same_report_and_can_be_set_side_by_side(self):
        design = {"workloads": [TREES], "heaps": ["8m"], "runs": 3}
        self.compare(configs=[{"name": "mine", "collector": "copying"}], out="before", **design)
        for _ in range(2):
            self.gclab("report", "before", "--out", "again", "--no-figures")
        for name in ["runs.csv", "summary.csv", "report.html", "tables/times.tex"]:
            self.assertEqual(self.text(f"again/{name}"), self.text(f"before/{name}"))

        # Times that are known, in folders that have lost their runs' own files.
        shutil.rmtree(self.folder / "before/runs")
        shutil.copytree(self.folder / "before", self.folder / "after")
        for folder, walls in {"before": ["99", "100", "101"], "after": ["79", "80", "81"]}.items():
            rows = [{**row, "wall_ms": wall, "starved": "false"}
                    for row, wall in zip(self.rows(f"{folder}/runs.csv"), walls)]
            self.write(
                f"{folder}/runs.csv", "".join(",".join(line) + "\n" for line in [rows[0], *map(dict.values, rows)])
            )
        self.gclab("report", "before", "after", "--out", "change")
        self.assertIn("mine (after) took 0.80x as long as mine (before) on trees in 8 MB.",
                      self.text("change/findings.md"))
        self.assertAlmostEqual(float(self.rows("change/figures/change-wall.csv")[0]["change_percent"]), -20, 1)
        self.assertIn("not overwritten", self.gclab("report", "before", "--out", "after", status=2).stderr)

    def test_a_log_and_a_statistics_file_of_one_run_agree(self):
        self.write("trees.json", TREES)
        self.gclab("run", "trees.json", "--heap", "4m", "--stats", "one.json", "--log", "other.log")
        self.gclab("report", "one.json", "other.log", "--out", "out", "--no-figures")
        statistics, log = self.rows("out/runs.csv")
        for column in ["heap_bytes", "pauses", "collector"]:
            self.assertEqual(log[column], statistics[column])
        self.assertAlmostEqual(
            float(log["pause_total_ms"]), float(statistics["pause_total_ms"]), delta=0.001 * int(log["pauses"])
        )

    def test_lifetimes_are_those_of_the_workload(self):
        # Items of 104 bytes die at a constant rate, with a mean life of 2,520 items: 256 KB.
        self.gclab(
            "run",
            "mutator",
            "--config",
            "mark-compact",
            "--heap",
            "4m",
            "--stats",
            "s.json",
            *[
                f"--set={each}"
                for each in [
                    "allocations=1000000",
                    "min_size=64",
                    "max_size=64",
                    "live_size=1k",
                    "survival_percent=0",
                    "short_lifetime=2520",
                ]
            ],
        )
        statistics = json.loads(self.text("s.json"))
        alive = {each["age_bytes"] >> 10: each["live_bytes"] / each["bytes"] for each in statistics["lifetimes"]}
        for age, expected in {32: 0.911, 256: 0.477, 512: 0.233, 2048: 0.004}.items():
            self.assertAlmostEqual(alive[age], expected, delta=0.02)
        self.assertLessEqual(
            sum(phase["total_ms"] for phase in statistics["pause_phases"]), statistics["summary"]["total_ms"]
        )


if __name__ == "__main__":
    unittest.main()

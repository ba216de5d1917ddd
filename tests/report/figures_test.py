"""The files of figures, and the commands that draw them."""

import csv
import re
import shutil
import xml.etree.ElementTree as ElementTree

import made_up
from made_up import AWKWARD, config
from reports import ReportTest, output_of, rows_of

SVG = "{http://www.w3.org/2000/svg}"
PAPER = ["--baseline", "copying", "--width", "3.33in"]


def texts_of(file):
    return [text.text for text in ElementTree.parse(file).iter(SVG + "text")]


def mixed(folder):
    """Two runtimes, a config that fails in the smallest heap, and names that could be taken for markup."""
    configs = [config("generational"), config("copying"), config("hotspot", "serial"), config("hotspot", AWKWARD, 1.2)]
    return made_up.results(folder, configs, ["trees", "h2"], [1.5, 3], runs=3, own_heaps=True, outcome=lambda row: (
        "out-of-memory" if (row["config"], row["workload"], row["heap"]) == ("serial", "h2", "1.5x") else "ok"))


made_up.SOURCES["mixed"] = mixed


class Paper(ReportTest):
    def figure(self, name):
        return self.report("mixed", *PAPER) / "figures" / name

    def test_every_figure_has_the_width_and_readable_type(self):
        files = list(self.figure("").glob("*.csv"))
        self.assertGreater(len(files), 20)
        for file in files:
            with self.subTest(file.stem):
                svg = ElementTree.parse(file.with_suffix(".svg")).getroot()
                self.assertEqual(svg.get("width"), "239.76pt")
                scale = 239.76 / float(svg.get("viewBox").split()[2])
                self.assertGreater(min(float(text.get("font-size")[:-2]) for text in svg.iter(SVG + "text")), 7 / scale)
                self.assertRegex(output_of("pdfinfo", file.with_suffix(".pdf")), r"Page size: +239\.76 x")
                self.assertRegex(output_of("file", file.with_suffix(".png")), "PNG image data, (999|1000) x")
        self.assertNotIn("Type 3", output_of("pdffonts", self.figure("pauses.pdf")))

    def test_a_baseline_normalises_with_a_geometric_mean_against_heap_multiples(self):
        rows = rows_of(self.figure("normalised-wall.csv"))
        self.assertEqual({row["baseline"] for row in rows}, {"copying"})
        ratios = {row["workload"]: float(row["ratio"]) for row in rows
                  if (row["config"], row["heap"]) == ("serial", "3x")}
        self.assertAlmostEqual(ratios["(all)"], (ratios["trees"] * ratios["h2"]) ** 0.5, 4)
        self.assertAlmostEqual(ratios["trees"], 0.45 / 1.11, delta=0.03)
        texts = texts_of(self.figure("normalised-wall.svg"))
        self.assertLessEqual({"Geometric mean", "Heap (× minimum)", "1.5", "3"}, set(texts))
        self.assertIn("3 out-of-memory: serial in 1.5x", " ".join(texts))

    def test_overheads_of_different_runtimes_share_no_axis(self):
        titles = [text for text in texts_of(self.figure("overhead-wall.svg")) if text.startswith("h2")]
        self.assertEqual(titles, ["h2 on gclab", "h2 on hotspot 17"])

    def test_throughput_fills_its_axis(self):
        ticks = [float(text) for text in texts_of(self.figure("throughput.svg")) if re.fullmatch(r"\d\d(\.\d)?", text)]
        self.assertGreater(min(ticks), 80)

    def test_parts_warm_up_and_minimum_heaps_are_those_of_the_runs(self):
        def own(file):
            return [row for row in rows_of(file)
                    if (row["workload"], row["heap"], row["config"]) == ("h2", "3x", "copying")]

        runs = own(self.report("mixed", *PAPER) / "runs.csv")
        parts = [float(row["cpu_ms"]) for row in own(self.figure("collector-parts.csv"))]
        self.assertEqual(len(parts), 6)
        self.assertAlmostEqual(sum(parts), sum(float(run["collector_cpu_ms"]) for run in runs) / 3, 1)
        times = [float(row["iteration_ms"]) for row in own(self.figure("warm-up.csv"))]
        self.assertEqual((len(times), times), (5, sorted(times, reverse=True)))
        self.assertAlmostEqual(times[-1], sum(float(run["wall_ms"]) for run in runs) / 3, 1)
        self.assertEqual([row["minimum_heap_mb"] for row in own(self.figure("minimum-heap.csv"))], ["13"])

    def test_names_stay_text(self):
        self.assertIn(AWKWARD.replace(" ", ""), "".join(texts_of(self.figure("pauses.svg"))).replace(" ", ""))
        self.assertIn("'" + AWKWARD, [row["config"] for row in rows_of(self.figure("pauses.csv"))])

    def test_a_figure_is_drawn_again_from_its_edited_file(self):
        copy = shutil.copy(self.figure("pauses.csv"), self.folder)
        self.gclab("plot", copy, "--width", "3.33 IN")
        self.assertEqual((self.folder / "pauses.svg").read_text(), self.figure("pauses.svg").read_text())

        # As a spreadsheet saves it.
        rows = [{**row, "colour": "#123456"} for row in rows_of(copy) if row["config"] != "copying"]
        with open(self.folder / "pauses (2).CSV", "w", encoding="utf-8-sig", newline="") as file:
            table = csv.DictWriter(file, rows[0], quoting=csv.QUOTE_ALL)
            table.writeheader()
            table.writerows(rows)
        self.gclab("plot", "pauses (2).CSV")
        texts = texts_of(self.folder / "pauses (2).svg")
        self.assertEqual(("generational" in texts, "copying" in texts), (True, False))
        self.assertIn('fill="#123456"', (self.folder / "pauses (2).svg").read_text())

    def test_a_faulty_file_is_refused_with_its_cause(self):
        good = "panel,workload,config,p50_ms\np,w,g1,1.5"
        for name, text, cause in [("pauses.csv", good.replace(",", ";"), "between commas"),
                                  ("pauses.csv", good.replace("1.5", '"1,5"'), 'p50_ms of g1 is "1,5"'),
                                  ("pauses.csv", good.replace("p50", "median"), 'no column "p50_ms"'),
                                  ("pauses.csv", good + ",2", "row 2"), ("pauses.csv", "", "no rows"),
                                  ("pause.csv", good, "named for no figure"), ("pauses.svg", good, "not a CSV file")]:
            (self.folder / "faulty").mkdir(exist_ok=True)
            (self.folder / "faulty" / name).write_text(text)
            self.assertIn(cause, self.gclab("plot", f"faulty/{name}", status=2).stderr)
            self.assertEqual(list(self.folder.glob("faulty/*.pdf")), [])


class Shapes(ReportTest):
    def test_a_sweep_of_three_options_has_an_axis_lines_and_panels(self):
        texts = texts_of(self.report("sweep") / "figures/sweep-wall.svg")
        self.assertEqual([text for text in texts if "trees" in text],
                         [f"trees in 2x, survivor_ratio={n}" for n in [2, 8]])
        self.assertEqual([text for text in texts if "generational" in text],
                         [f"generational max_tenuring_threshold={age}" for age in [1, 4, 15]])
        self.assertEqual([texts.count(text) for text in ["nursery", "512k", "4m"]], [2, 2, 2])
        rows = rows_of(self.report("sweep") / "figures/wall-time.csv")
        self.assertEqual(len({row["colour"] for row in rows}), 24)

    def test_latency_is_drawn_against_load_and_as_far_as_the_samples_allow(self):
        figures = self.report("loads") / "figures"
        self.assertLessEqual({"Offered load (requests a second)", "500", "2,000"},
                             set(texts_of(figures / "load-p99.svg")))
        curve = [row for row in rows_of(figures / "latency.csv") if row["config"] == "g1" and "=500" in row["workload"]]
        self.assertTrue(99.9 < float(curve[-1]["percentile"]) <= 100 - 100 / 3600)
        (p99,) = [row for row in curve if row["percentile"] == "99"]
        self.assertTrue(float(p99["time_ms_low"]) < float(p99["time_ms"]) < float(p99["time_ms_high"]))
        self.assertIn(p99["time_ms"], [row["latency_ms"] for row in rows_of(figures / "load-p99.csv")])
        self.assertIn("Whiskers are 95% intervals.", texts_of(figures / "latency.svg"))

    def test_the_overview_loses_no_config(self):
        (self.folder / "overview.csv").write_text("panel,workload,config,wall_ms,pause_max_ms,peak_resident_mb\n"
                                                  "p,w,g1,10,1,40\np,w,cms,12,2,50\np,w,immix,9,,60\n")
        self.gclab("plot", "overview.csv")
        self.assertLessEqual({"g1", "cms", "immix", "Peak memory (MB)"}, set(texts_of(self.folder / "overview.svg")))

    def test_single_runs_promise_no_intervals(self):
        files = list(self.report("single-runs").glob("figures/*.svg"))
        self.assertGreater(len(files), 10)
        self.assertEqual([file.name for file in files if "interval" in file.read_text()], [])


class Refusals(ReportTest):
    def refused(self, *options, out="out", **more):
        return self.gclab("report", *self.made_up("two"), "--out", out, *options, status=2, **more).stderr

    def test_bad_options_name_their_cause_and_lose_no_report(self):
        self.gclab("report", *self.made_up("two"), "--out", "out", "--no-figures")
        page = (self.folder / "out/report.html").read_text()
        for options, cause in [(["--width", "3.33"], "like 3.33in"), (["--width", "8,5cm"], "like 3.33in"),
                               (["--width", "1mm"], "from 2in"), (["--width", "nanin"], "from 2in"),
                               (["--baseline", "copyng"], "copying"), (["--heap", "9x"], "2x")]:
            self.assertIn(cause, self.refused(*options, "--no-figures"))
        self.assertIn("librsvg2-bin", self.refused(environment={"PATH": str(self.folder)}))
        self.assertEqual((self.folder / "out/report.html").read_text(), page)

    def test_compare_refuses_an_unknown_baseline_before_any_run(self):
        (self.folder / "it.json").write_text('{"workloads": ["binary-trees"], "configs": ["copying"]}')
        self.assertIn("copying", self.gclab("compare", "it.json", "--out", "new", "--baseline", "g1", status=2).stderr)
        self.assertFalse((self.folder / "new").exists())

    def test_a_users_file_is_never_overwritten(self):
        for i, name in enumerate(["report.html", "runs.csv", "differences.csv", "figures/pauses.svg"]):
            for is_report in [False, True]:
                out = self.folder / f"{i} {is_report}"
                if is_report:
                    self.gclab("report", *self.made_up("two"), "--out", out, "--no-figures")
                (out / name).parent.mkdir(parents=True, exist_ok=True)
                (out / name).write_text("mine")
                self.assertIn(name, self.refused("--no-figures", out=out))
                self.assertEqual((out / name).read_text(), "mine")

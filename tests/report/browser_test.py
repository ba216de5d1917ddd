"""Drives the report's page in Chromium and Firefox. With SCREENSHOTS=DIR, it saves what it sees."""

import os
import re
import shutil
from functools import wraps
from pathlib import Path

from browsers import Chromium, Firefox, wait_for
from made_up import AWKWARD, TEN
from reports import ReportTest, output_of, rows_of

FAULTS = (Path(__file__).parent / "faults.js").read_text().rstrip(";\n")
WIDE, NARROW = (1280, 800), (390, 844)
RANKING = "[data-only-scope]:not([hidden]) table"


def in_each_browser(test):
    @wraps(test)
    def run(self):
        for self.browser in self.browsers:
            with self.subTest(type(self.browser).__name__):
                test(self)

    return run


def element(selector, text=""):
    return f"[...document.querySelectorAll({selector!r})].find(part => part.textContent.includes({text!r}))"


class Page(ReportTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.browsers = []
        for kind in [Chromium, Firefox]:
            (cls.folder / kind.__name__).mkdir()
            cls.browsers.append(kind(cls.folder / kind.__name__))
            cls.addClassCleanup(cls.browsers[-1].quit)

    def open(self, name, *options, size=WIDE):
        """A copy that is alone in its folder, as if it had been mailed."""
        alone = self.folder / "alone"
        alone.mkdir(exist_ok=True)
        self.browser.resize(*size)
        self.browser.open(Path(shutil.copy(self.report(name, *options) / "report.html", alone / f"{name}.html")))

    def texts(self, selector):
        return self.browser.value(f"""[...document.querySelectorAll({selector!r})]
            .filter(part => part.getClientRects().length).map(part => part.textContent)""")

    def choose(self, name, value):
        self.browser.value(f"""(select => (select.value = {value!r},
            select.dispatchEvent(new Event("change", {{bubbles: true}}))))
            (document.querySelector("select[name={name}]"))""")

    def column(self, heading):
        """Of the ranked table, by config."""
        headings = self.texts(f"{RANKING} thead th")
        cells = self.texts(f"{RANKING} tbody tr > :nth-child({headings.index(heading) + 1})")
        return dict(zip(self.texts(f"{RANKING} tbody th"), cells))

    def save(self, name, make):
        if "SCREENSHOTS" in os.environ:
            (Path(os.environ["SCREENSHOTS"]) / f"{type(self.browser).__name__}-{name}").write_bytes(make())

    @in_each_browser
    def test_no_text_is_cut_off_tiny_or_overprinted(self):
        for name in ["ten", "thirty", "failures", "logs"]:
            for size in [WIDE, NARROW]:
                with self.subTest(name, size=size):
                    self.open(name, size=size)
                    self.assertEqual(self.browser.value(FAULTS), [])
                    self.save(f"{name}-{size[0]}.png", lambda: self.browser.picture(whole=True))

    @in_each_browser
    def test_the_index_opens_every_figure_on_a_phone(self):
        self.open("thirty", size=NARROW)
        self.choose("workload", "h2")
        names = self.browser.value("[...document.querySelectorAll('#index a')].map(link => link.hash.slice(8))")
        self.assertEqual({"overview", *names}, {file.stem for file in self.report("thirty").glob("figures/*.csv")})
        # One of each form.
        for name in ["normalised-wall", "trade-off", "collector-parts", "pause-percentiles", "mmu", "phases"]:
            self.browser.click(element(f"#index a[href='#figure-{name}']"))
            self.assertIn("h2 in 24 MB (2x)", self.texts(f"#figure-{name} text"))
            self.assertEqual(self.browser.value(FAULTS), [])

    @in_each_browser
    def test_the_first_screen_answers(self):
        self.open("ten")
        self.assertEqual(self.texts(".verdict h3"), ["Time", "CPU", "Pauses", "Memory"])
        self.assertEqual(self.texts(".verdict .best")[2], "tri-color shown to be best")
        self.assertLessEqual(set(TEN), set(self.texts("#figure-overview text")))
        self.assertLess(self.browser.value("document.querySelector('.glance').getBoundingClientRect().bottom"), WIDE[1])

        self.open("two-folders", "--no-figures")
        self.assertRegex(self.texts(".notice")[0], "mark-sweep .* crashed")
        self.assertIn(AWKWARD, self.texts(".failure pre")[0])
        self.open("failures")
        self.assertEqual(self.browser.value("document.title"), AWKWARD)

    @in_each_browser
    def test_choices_change_answers_tables_and_figures(self):
        self.open("ten")
        self.choose("workload", "h2")
        self.choose("heap", "4x")
        self.assertEqual(self.texts(".glance h2"), ["The best on h2 in 48 MB (4x)"])
        self.assertEqual([text for text in self.texts("#figure-pauses text") if " in " in text], ["h2 in 48 MB (4x)"])
        self.assertEqual(self.texts("#tables tbody th"), ["4x · h2"])

        as_written = self.column("wall time ratio")
        self.choose("baseline", "copying")
        differences = [row for row in rows_of(self.report("ten") / "differences.csv") if row["baseline"] == "copying"
                       and (row["workload"], row["heap"], row["metric"]) == ("h2", "4x", "wall_ms")]
        self.assertEqual({row["shown"] for row in differences}, {"true", "false"})
        ratios = self.column("wall time ratio")
        for row in differences:
            self.assertAlmostEqual(float(ratios[row["config"]].strip("(x)")), float(row["ratio"]), delta=0.006)
            self.assertEqual(ratios[row["config"]].startswith("("), row["shown"] == "false")
        self.assertIn("Wall time (× copying)", self.texts("#figure-normalised-wall text"))
        self.choose("baseline", "")
        self.assertEqual(self.column("wall time ratio"), as_written)

        for expected in [False, True]:
            self.browser.click(element("#configs label", "immix"))
            for where in ["#figure-overview text", "#figure-wall-time text", f"{RANKING} th", "#tables th"]:
                self.assertEqual("immix" in self.texts(where), expected, where)
                self.assertIn("g1", self.texts(where))

    @in_each_browser
    def test_pointing_and_touching_give_exact_values(self):
        row = next(row for row in rows_of(self.report("ten") / "figures/overview.csv") if row["config"] == "tri-color")
        for kind, size, press in [("mouse", WIDE, []), ("touch", NARROW, ["down", "up"])]:
            self.open("ten", size=size)
            mark = element(f"#figure-overview .mark-symbol path[fill='{row['colour']}']")
            self.browser.point(kind, self.browser.place_of(mark), *press)
            self.assertEqual(self.texts("#tip b"), ["tri-color"])
            self.assertIn(f"wall time: {row['wall_ms']} ms", self.texts("#tip div"))
            self.browser.point(kind, self.browser.place_of(element(f"{RANKING} td[data-detail]")), *press)
            self.assertRegex(self.texts("#tip div")[0], "± .*%")

    @in_each_browser
    def test_the_timeline_zooms(self):
        def ticks():
            return [float(text.replace(",", "")) for text in self.texts("#figure-occupancy .role-axis-label text")]

        self.open("logs")
        self.assertNotIn("Wall time", self.texts("#index a"), "a log does not tell whether its run died early")
        whole = ticks()
        x, y = self.browser.place_of(element("#figure-occupancy svg"))
        self.browser.point("mouse", (x, y), "down", (x + 50, y), (x + 100, y), "up")
        part = ticks()
        self.assertTrue(whole[-1] / 3 < part[0] < part[-1] < whole[-1] * 2 / 3, part)
        self.browser.click(element(".zoom button", "Later"))
        self.assertGreater(ticks()[0], part[0])
        self.browser.click(element(".zoom button", "Whole run"))
        self.assertEqual(ticks(), whole)

    @in_each_browser
    def test_tables_sort_and_keep_their_headings_and_names_in_view(self):
        self.open("thirty", size=NARROW)
        for is_reversed in [False, True]:
            self.browser.click(element(f"{RANKING} thead button", "longest pause (ms)"))
            pauses = [float(text) for text in self.column("longest pause (ms)").values()]
            self.assertEqual((len(pauses), pauses), (30, sorted(pauses, reverse=is_reversed)))
        scrolled, heading, name = self.browser.value(f"""(table => {{
            const frame = table.parentElement;
            frame.scrollTo(9999, 9999);
            const box = (selector) => table.querySelector(selector).getBoundingClientRect();
            const {{top, left}} = frame.getBoundingClientRect();
            return [Math.min(frame.scrollTop, frame.scrollLeft), box("thead th:last-child").top - top,
                    box("tbody th").left - left]
        }})({element(RANKING)})""")
        self.assertGreater(scrolled, 100)
        self.assertLess(max(abs(heading), abs(name)), 2)

    @in_each_browser
    def test_downloads_need_no_other_file(self):
        def download(control, name):
            self.browser.click(control)
            file = self.folder / type(self.browser).__name__ / name
            wait_for(lambda: file.exists() and file.stat().st_size > 0)
            return file

        self.open("failures")
        files = {ending: download(element("#figure-pauses .files > *", ending.upper()), f"pauses.{ending}")
                 for ending in ["svg", "csv", "pdf", "png"]}
        folder = self.report("failures")
        self.assertEqual(files["pdf"].read_bytes(), (folder / "figures/pauses.pdf").read_bytes())
        # Engines differ in the last digits of a logarithm.
        saved, written = (re.sub(r"-?\d+(\.\d+)?(e-\d+)?", lambda number: str(round(float(number[0]) + 0.123)),
                                 file.read_text())
                          for file in [files["svg"], folder / "figures/pauses.svg"])
        self.assertTrue(saved == written)
        self.assertEqual(rows_of(files["csv"]), rows_of(folder / "figures/pauses.csv"))
        self.assertRegex(output_of("file", files["png"]), "PNG image data, 2100 x")
        for text, name in [("LaTeX", "tables/ranking.tex"), ("runs.csv", "runs.csv")]:
            self.assertEqual(download(element("a", text), Path(name).name).read_bytes(), (folder / name).read_bytes())

    @in_each_browser
    def test_print_loses_nothing(self):
        self.open("thirty")
        self.choose("workload", "h2")
        pdf = self.folder / "printed.pdf"
        pdf.write_bytes(self.browser.printed())
        self.save("thirty.pdf", pdf.read_bytes)
        sheets = [re.sub(r"\s", "", sheet) for sheet in output_of("pdftotext", "-raw", pdf, "-").split("\f")]
        self.assertFalse(self.browser.value("document.querySelector('.printing, .unfolded, .part')"))

        # The same layout on the screen, where it can be measured.
        self.browser.resize(720, 1000)
        self.browser.value("dispatchEvent(new Event('beforeprint'))")
        self.assertEqual(self.browser.value(FAULTS), [])
        self.assertEqual(self.browser.value("document.querySelectorAll('main details:not([open])').length"), 0)
        cells = {re.sub(r"\s", "", text) for text in self.texts("td")}
        self.assertGreater(len(cells), 500)
        self.assertEqual([cell for cell in cells if cell not in "".join(sheets)], [])
        for figure in self.browser.value("""[...document.querySelectorAll("figure:not([hidden])")].map(figure =>
                ["h4", ".caption", "text[font-weight=bold]"].map(part => figure.querySelector(part).innerText ??
                                                                         figure.querySelector(part).textContent))"""):
            parts = [re.sub(r"\s", "", part) for part in figure]
            self.assertTrue(any(all(part in sheet for part in parts) for sheet in sheets), figure)

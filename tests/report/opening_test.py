"""Times how long a report on 10,000 runs takes to open. scripts/test-scale runs it; give it an idle machine."""

import time

from browsers import Chromium, Firefox
from reports import ReportTest


class Opening(ReportTest):
    def test_10000_runs_open_in_two_seconds(self):
        page = self.report("10000-runs") / "report.html"
        for kind in [Chromium, Firefox]:
            with self.subTest(kind.__name__):
                browser = kind(self.folder)
                self.addCleanup(browser.quit)
                browser.resize(1280, 800)
                # The browser is still starting.
                time.sleep(5)
                browser.open(page)
                whole = browser.value("performance.now() / 1000")
                first = browser.value("performance.getEntriesByName('drew overview')[0].startTime / 1000")
                print(f"{kind.__name__}: the first screen after {first:.2f} s, every open figure after {whole:.2f} s")
                self.assertLess(first, 2)

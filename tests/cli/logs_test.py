"""gclab report on logs and statistics files alone."""

import gzip
import unittest

from support import Case

USING = "[0.004s][info][gc] Using G1\n"
JDK8 = "CommandLine flags: -XX:MaxHeapSize=268435456 -XX:+PrintGC -XX:+PrintGCTimeStamps\n"
ZGC = """\
[1.960s][info][gc] Using The Z Garbage Collector
[2.822s][info][gc] GC(0) Garbage Collection (Warmup) 28M(11%)->76M(30%)
"""
REMARK = """\
[0.010s][info][gc] Using Concurrent Mark Sweep
[0.990s][info][gc] GC(3) Pause Young (CMS Final Remark) 53M->23M(95M) 90.000ms
[1.000s][info][gc] GC(2) Pause Remark 53M->23M(95M) 100.000ms
"""
HISTOGRAM = """\
0.900: [Full GC (System.gc()) 0.900: [Class Histogram (before full gc):
   1:        189941       60567128  [B
   2:           700          40000  [Ljava.lang.Object;
   3:             7            400  [[I
, 0.0500000 secs]0.950: [Tenured: 40020K->22951K(43712K), 0.0500000 secs] 59667K->22951K(63360K), 0.1000000 secs]
"""
HEAP_AT_GC = """\
{Heap before GC invocations=0 (full 0):
 def new generation   total 19648K, used 17472K [0x0000000006ab0000, 0x0000000008000000, 0x0000000008000000)
0.900: [GC (Allocation Failure) 0.900: [DefNew: 17472K->684K(19648K), 0.09 secs] 17472K->684K(63360K), 0.1000000 secs]
}
"""
PACING = """\
[0.010s][info][gc] Using Shenandoah
[0.100s][info][gc] GC(0) Pause Init Mark (unload classes) 10.000ms
[1.000s][info][gc,stats] Allocation pacing accrued:
[1.000s][info][gc,stats]       90 of   800 ms ( 11.3%): main
[1.000s][info][gc,stats]       90 of   800 ms ( 11.3%): <total>
"""


def pauses(first, count=10, after=""):
    """One of 100 ms ends each second."""
    line = "[{}.000s][info][gc] GC({}) Pause Young (Normal) (G1 Evacuation Pause) 180M->40M(256M) 100.000ms{}\n"
    return "".join(line.format(i + 1, i, after) for i in range(first, first + count))


class Logs(Case):
    def report(self, files, status=0):
        for name, text in files.items():
            (self.folder / name).write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
        return self.gclab("report", *files, "--out", "report", "--no-figures", status=status)

    def test_a_tenth_of_each_run_is_paused(self):
        for files, count, total in [
            ({"rotated.log": pauses(86400)}, 10, 1000),
            ({"gc.log": pauses(20), "gc.log.0.gz": USING + pauses(0), "gc.log.1": pauses(10)}, 30, 3000),
            ({"truncated.log": "\0" * 8192 + pauses(0)}, 10, 1000),
            ({"trailing.log": USING + pauses(0, after=" \x1b[0m loading 40%")}, 10, 1000),
            ({"shenandoah.log": JDK8 + "0.900: [Pause Final Mark, 100.000 ms]\n"}, 1, 100),
            ({"remark.log": REMARK}, 1, 100),
            ({"histogram.log": JDK8 + HISTOGRAM}, 1, 100),
            ({"heap.log": HEAP_AT_GC}, 1, 100),
            ({"pacing.log": PACING}, 10, 100),
        ]:
            with self.subTest(list(files)):
                self.report(files)
                (row,) = self.rows("report/summary.csv")
                self.assertEqual(int(row["pause_count"]), count)
                self.assertAlmostEqual(float(row["pause_total_ms_mean"]), total, places=2)
                self.assertAlmostEqual(float(row["throughput_mean"]), 0.9, delta=0.015)

    def test_pauses_that_a_log_leaves_out_are_not_measured(self):
        self.assertIn("leaves out the pauses", self.report({"zgc.log": ZGC}).stderr)
        (row,) = self.rows("report/summary.csv")
        self.assertEqual([row["pause_count"], row["pause_total_ms_mean"], row["throughput_mean"]], ["", "", ""])
        self.assertNotIn("no pause", self.text("report/findings.md"))

    def test_time_that_runs_backwards_is_refused(self):
        result = self.report({"joined.log": pauses(500) + pauses(20)}, status=2)
        self.assertIn("joined.log:11: time runs backwards", result.stderr)

    def test_a_run_that_may_have_died_neither_ends_well_nor_is_fastest(self):
        died = USING + pauses(0, 2) + "[2.001s][info][gc] Out of memory: Java heap space\n"
        self.report({"died.log": died, "short.log": USING + pauses(0, 3), "long.log": USING + pauses(0, 9)})
        outcomes = {row["config"]: row["outcome"] for row in self.rows("report/runs.csv")}
        self.assertEqual(outcomes, {"died": "out-of-memory", "short": "unknown", "long": "unknown"})
        self.assertNotRegex(self.text("report/findings.md"), r"[1-3] of \d ended well|Wall time")


if __name__ == "__main__":
    unittest.main()

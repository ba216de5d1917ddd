"""What gclab says when a collector or a program crashes it."""

import csv
import json
import os
import resource
import unittest
from signal import SIGABRT, SIGFPE, SIGILL, SIGSEGV

from support import CLASS_PATH, GCLAB, HERE, Case

resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
FAULTY = os.environ["FAULTY_GCLAB"]
needs_registers = unittest.skipIf("GCLAB_SANITIZED" in os.environ, "handlers have another calling convention")
IN_SWEEP = 'in Pause Full (Allocation Failure), in phase "Sweep"'


def frame(method, statement):
    lines = (HERE / "Crashes.java").read_text(encoding="utf-8").splitlines()
    number = 1 + next(index for index, line in enumerate(lines) if statement in line)
    return f"\tat Crashes.{method}(Crashes.java:{number})\n"


class Collectors(Case):
    def synthetic(self, fault, signal=SIGSEGV):
        flags = ["--config", "faulty", "--heap", "2m", f"-XX:GCFault={fault}", "-Xlog:gc"]
        return self.execute(FAULTY, "run", "binary-trees", *flags, status=-signal).stderr

    def java(self, fault, how="fill"):
        flags = ["-XX:GCConfig=faulty", "-Xmx8m", f"-XX:GCFault={fault}", "-Xlog:gc:gc.log"]
        return self.execute(FAULTY, "java", *flags, *CLASS_PATH, "Crashes", how, status=-SIGSEGV).stderr

    def test_each_signal_names_the_collector_its_config_and_its_phase(self):
        for fault, signal in {"abort": SIGABRT, "division": SIGFPE, "trap": SIGILL, "worker": SIGSEGV}.items():
            with self.subTest(fault):
                report = self.synthetic(fault, signal)
                self.assertIn(f"gclab: crashed with {signal.name}", report)
                self.assertIn(f"collector: faulty\n  config:    faulty, heap 2m to 2m, fault={fault}\n", report)
                self.assertIn(IN_SWEEP, report)

    def test_the_java_stack_is_that_of_the_thread_that_asked_for_the_pause(self):
        for fault in ["null", "worker", "recursion", "worker-recursion"]:
            with self.subTest(fault):
                report = self.java(fault)
                self.assertIn(IN_SWEEP, report)
                self.assertIn(":\n" + frame("fillHeap", "new byte") + frame("main", "-> fillHeap"), report)
                self.assertEqual('thread "GC Thread#1"' in report, "worker" in fault, report)
                self.assertEqual("stack overflowed" in report, "recursion" in fault, report)

    def test_the_log_keeps_the_last_whole_pause_and_names_the_cut_one(self):
        self.java("second", "twice")
        lines = (self.folder / "gc.log").read_text(encoding="utf-8").splitlines()
        self.assertRegex(lines[-2], r"GC\(0\) Pause Full .*ms")
        self.assertRegex(lines[-1], r'\[error *\].* GC\(1\) Crashed with SIGSEGV in Pause Full .*"Sweep"')

    def test_a_second_fault_costs_one_part_of_the_report(self):
        report = self.java("damage")
        self.assertIn("a second fault", report)
        self.assertIn(frame("fillHeap", "new byte"), report)

    def test_a_report_that_waits_for_a_lock_is_given_up(self):
        self.assertIn(IN_SWEEP, self.synthetic("held-lock"))

    def test_compare_records_a_crash(self):
        java = {"name": "java", "java": [*CLASS_PATH, "Crashes", "fill"]}
        experiment = {"workloads": ["binary-trees", java], "configs": ["faulty"], "heaps": ["8m"], "runs": 1}
        (self.folder / "experiment.json").write_text(json.dumps(experiment), encoding="utf-8")
        self.execute(FAULTY, "compare", "experiment.json", "--out", "out", "--no-figures")
        rows = csv.DictReader((self.folder / "out/runs.csv").read_text(encoding="utf-8").splitlines())
        self.assertEqual([row["outcome"] for row in rows], ["crash", "crash"])


class Programs(Case):
    def crash(self, how):
        command = [GCLAB, "java", "-XX:+UseG1GC", "-Xlog:gc:gc.log", *CLASS_PATH, "Crashes", how]
        report = self.execute(*command, status=-SIGSEGV).stderr
        self.assertIn("collector: g1", report)
        self.assertIn("outside any pause", report)
        return report

    @needs_registers
    def test_a_bad_address_in_unsafe(self):
        report = self.crash("poke")
        self.assertIn("at address 0x10\n", report)
        self.assertIn(frame("poke", "putLong") + frame("main", "100_000"), report)
        self.assertIn("Pause Full (System.gc())", (self.folder / "gc.log").read_text(encoding="utf-8"))

    def test_a_bad_address_in_a_native_method(self):
        self.assertRegex(self.crash("native"), r"Java stack:\n\tat jdk.internal.misc.Unsafe.setMemory0\(Native Method")

    @needs_registers
    def test_a_stale_reference_in_the_interpreter(self):
        self.assertIn("Java stack:\n" + frame("follow", "numbers.length"), self.crash("stale"))

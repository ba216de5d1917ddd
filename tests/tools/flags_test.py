"""Flags that the JDK's tools change in a running program."""

import signal
import unittest

from support import Target, instances, tool


class Manageable(unittest.TestCase):
    def test_a_histogram_follows_the_thread_dump_on_request(self):
        with Target() as target:
            tool("jinfo", "-flag", "+PrintClassHistogram", target.pid)
            target.process.send_signal(signal.SIGQUIT)
            self.assertEqual(instances(target.read_until("Total"), "Target$Leaked")[0], 1234)

    def test_a_free_ratio_changes(self):
        with Target() as target:
            tool("jcmd", target.pid, "VM.set_flag", "MinHeapFreeRatio", "5")
            self.assertEqual(tool("jinfo", "-flag", "MinHeapFreeRatio", target.pid), "-XX:MinHeapFreeRatio=5\n")

"""What the tests of reports share. GCLAB names the executable."""

import csv
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from made_up import SOURCES


class ReportTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory(prefix="gclab é ")
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)
        cls.sources = {}

    def gclab(self, *words, status=0, environment=None):
        result = subprocess.run([os.environ["GCLAB"], *words], cwd=self.folder, capture_output=True, encoding="utf-8",
                                env={**os.environ, **(environment or {})})
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def made_up(self, name):
        if name not in self.sources:
            self.sources[name] = SOURCES[name](self.folder / "sources" / name)
        return self.sources[name]

    def report(self, name, *options):
        """The folder of a report on made-up results, which is made once for each class."""
        out = self.folder / " ".join([name, *options])
        if not out.exists():
            self.gclab("report", *self.made_up(name), "--out", out, *options)
        return out


def rows_of(file):
    with open(file, encoding="utf-8", newline="") as text:
        return list(csv.DictReader(text))


def output_of(*words):
    return subprocess.run(words, check=True, capture_output=True, encoding="utf-8").stdout

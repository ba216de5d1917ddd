"""What the tests of the command line share. GCLAB names the executable, and HOTSPOT the java to compare with."""

import csv
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

GCLAB = os.environ["GCLAB"]
ROOT = Path(__file__).resolve().parents[2]
CLASSIC = ["mark-sweep", "copying", "mark-compact", "generational"]
TREES = {"name": "trees", "base": "binary-trees", "parameters": {"lasting_depth": 15, "max_depth": 8, "nodes": 600000}}


class Case(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="gclab é ")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.environment = {}

    def gclab(self, *words, status=0, under=()):
        """`under` is a command that runs it, and a status of None is any."""
        result = subprocess.run([*under, GCLAB, *words], cwd=self.folder, capture_output=True, encoding="utf-8",
                                env={**os.environ, **self.environment})
        if status is not None:
            self.assertEqual(result.returncode, status, result.stderr)
        return result

    def write(self, name, content):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")

    def text(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def rows(self, name):
        return list(csv.DictReader(self.text(name).splitlines()))

    def compare(self, *options, out="out", figures=False, status=0, **experiment):
        self.write("design/experiment.json", {"runs": 1, **experiment})
        words = [*options, *([] if figures else ["--no-figures"])]
        return self.gclab("compare", "design/experiment.json", "--out", out, *words, status=status)

    def outcomes(self, *key):
        return {"/".join(row[column] for column in key): row["outcome"] for row in self.rows("out/runs.csv")}

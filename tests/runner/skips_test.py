"""tests/python_tests.py, on a module with each way to pass, fail and skip."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

RUNNER = Path(__file__).parents[1] / "python_tests.py"
SAMPLE = """
import unittest

class Marked(unittest.TestCase):
    def test_runs(self): pass
    @unittest.skip("")
    def test_cannot(self): pass

class Late(unittest.TestCase):
    def test_runs(self): pass
    def test_cannot(self):
        with self.subTest(): self.skipTest("")

class Wrong(unittest.TestCase):
    def test_fails(self): self.fail()
    def test_cannot(self): self.skipTest("")
"""


class Entries(unittest.TestCase):
    def test_only_what_ran_whole_passes(self):
        with tempfile.TemporaryDirectory() as folder:
            def runner(*words):
                return subprocess.run([sys.executable, "-B", RUNNER, folder, *words], capture_output=True, text=True)

            for name, text in {"sample": SAMPLE, "empty": "", "broken": "import no_such_module"}.items():
                Path(folder, f"{name}.py").write_text(text)
            entries = runner("list", "sample", "empty", "broken").stdout.split()
            self.assertEqual({entry: runner("run", entry).returncode for entry in entries}, {
                "sample.Marked": 0, "sample.Marked.test_cannot": 77, "sample.Late": 77, "sample.Wrong": 1,
                "empty": 1, "broken": 1})

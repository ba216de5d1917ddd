"""What these tests share. tests/robustness/CMakeLists.txt sets the environment."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

GCLAB = os.environ["GCLAB"]
FAULTY = os.environ["FAULTY_GCLAB"]
CLASS_PATH = ["-cp", os.environ["CLASSES"]]
HERE = Path(__file__).resolve().parent


class Case(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def execute(self, *command, status=0):
        result = subprocess.run(command, cwd=self.folder, capture_output=True, encoding="utf-8", errors="replace")
        self.assertEqual(result.returncode, status, result.stdout[-3000:] + result.stderr[-3000:])
        return result

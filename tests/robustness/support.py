"""What these tests share. CMakeLists.txt or a script sets the environment."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

GCLAB = os.environ["GCLAB"]
CLASS_PATH = ["-cp", os.environ["CLASSES"]]
HERE = Path(__file__).resolve().parent
OUT_OF_MEMORY = 3  # The exit status of `gclab run`, and of Soak.java.


def listed_configs():
    return json.loads(subprocess.check_output([GCLAB, "list", "--json"]))["configs"]


class Case(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def execute(self, *command, status=0):
        result = subprocess.run(command, cwd=self.folder, capture_output=True, encoding="utf-8", errors="replace")
        self.assertEqual(result.returncode, status, result.stdout[-3000:] + result.stderr[-3000:])
        return result

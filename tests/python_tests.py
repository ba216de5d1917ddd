"""Joins unittest to ctest, so that a test that is skipped is never counted as passed.

python_tests.py FOLDER list MODULE...  names the entries: one for each class, and one for each test marked as skipped.
python_tests.py FOLDER run ENTRY       runs one, and exits with SKIPPED if nothing failed but any of it did not run.
"""

import importlib
import sys
import unittest

SKIPPED = 77


def is_marked_skipped(suite, method):
    return getattr(getattr(suite, method), "__unittest_skip__", False)


def entries_of(module):
    """The tests of each entry, by its name. They are whole classes, since a class shares its set-up."""
    entries = {}
    for name, suite in vars(importlib.import_module(module)).items():
        if isinstance(suite, type) and issubclass(suite, unittest.TestCase) and suite.__module__ == module:
            for method in unittest.defaultTestLoader.getTestCaseNames(suite):
                entry = f"{module}.{name}.{method}" if is_marked_skipped(suite, method) else f"{module}.{name}"
                entries.setdefault(entry, []).append(suite(method))
    return entries


def list_entries(modules):
    for module in modules:
        try:
            names = list(entries_of(module))
        except Exception:
            names = []
        # A module that cannot be loaded, or has no tests, gets an entry that fails with the cause.
        print("\n".join(names or [module]))


def run(entry):
    tests = entries_of(entry.partition(".")[0]).get(entry) or sys.exit(f"{entry} has no tests")
    result = unittest.TextTestRunner(verbosity=2).run(unittest.TestSuite(tests))
    return 1 if not result.wasSuccessful() else SKIPPED if result.skipped else 0


if __name__ == "__main__":
    sys.path[0], command, *names = sys.argv[1:]
    sys.exit(list_entries(names) if command == "list" else run(*names))

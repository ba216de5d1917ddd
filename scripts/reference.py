#!/usr/bin/python3
"""Writes the manual's tables of options again, from the declarations that a build of gclab has."""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
HEADER = "| Option | `-XX:` flag | Default | Range | Meaning |\n|---|---|---|---|---|\n"
Option = dict[str, str]


def table(options: list[Option]) -> str:
    return HEADER + "".join("| `{name}` | `{flag}` | {default} | {range} | {help} |\n".format(**row) for row in options)


def options_by_page(gclab: Path) -> dict[Path, list[Option]]:
    configs = json.loads(subprocess.check_output([gclab, "list", "--json"]))["configs"]
    collectors: dict[str, list[Option]] = {config["collector"]: config["options"] for config in configs}
    common = [option for option in collectors["epsilon"] if all(option in own for own in collectors.values())]
    pages = {ROOT / "docs/configuration.md": common}
    for name, options in collectors.items():
        pages[ROOT / f"docs/collectors/{name}.md"] = [option for option in options if option not in common]
    # A student's collector needs no page.
    return {page: options for page, options in pages.items() if options and page.exists()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gclab", type=Path, default=ROOT / "build/bin/gclab")
    parser.add_argument("--check", action="store_true", help="change nothing, and fail if a page is stale")
    arguments = parser.parse_args()
    stale = []
    for page, options in options_by_page(arguments.gclab).items():
        old = page.read_text(encoding="utf-8")
        new, count = re.subn(re.escape(HEADER) + r"(\|.*\n)*", lambda _: table(options), old)
        if count != 1:
            sys.exit(f"{page} must have one table that begins\n{HEADER}")
        if new != old and arguments.check:
            stale.append(str(page.relative_to(ROOT)))
        elif new != old:
            page.write_text(new, encoding="utf-8")
    if stale:
        sys.exit(f"Run scripts/reference.py: the options have changed for {', '.join(stale)}")


if __name__ == "__main__":
    main()

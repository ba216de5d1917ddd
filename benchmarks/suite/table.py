"""Prints results as Markdown tables, row by row, and remembers the figures that miss their target."""

import math

misses: list[str] = []


def number(value: float) -> str:
    """Three significant digits, or all that come before the point."""
    decimals = 2 - math.floor(math.log10(value)) if value > 0 else 0
    return f"{value:.{min(max(decimals, 0), 3)}f}"


class Table:
    def __init__(self, title: str, *columns: str) -> None:
        self.title = title
        print(f"\n{title}\n")
        self.row(*columns)
        print("|---|" + "--:|" * (len(columns) - 1))

    def row(self, *cells: str) -> None:
        print("| " + " | ".join(cells) + " |", flush=True)

    def judged(self, text: str, is_met: bool) -> str:
        if not is_met:
            misses.append(self.title)
        return text if is_met else f"**{text}**"

    def times(self, ratio: float, at_least: float = 0) -> str:
        """Rounded down, so that no miss looks like its target."""
        return self.judged(f"{math.floor(ratio * 10) / 10:.1f}x", ratio >= at_least)
